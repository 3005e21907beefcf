#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Sizes, checks and branches.
void add_control(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/control-inl.hpp>
#endif
