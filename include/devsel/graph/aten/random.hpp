#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Random numbers and dropout.
void add_random(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/random-inl.hpp>
#endif
