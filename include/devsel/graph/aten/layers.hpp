#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Products, attention and normalisations.
void add_layers(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/layers-inl.hpp>
#endif
