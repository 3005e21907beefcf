#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Interpolation, and sampling on a grid.
void add_resampling(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/resampling-inl.hpp>
#endif
