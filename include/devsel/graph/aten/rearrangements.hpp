#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Ops that pad a tensor, or move its elements.
void add_rearrangements(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/rearrangements-inl.hpp>
#endif
