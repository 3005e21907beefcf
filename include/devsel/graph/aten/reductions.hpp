#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Sums, extremes, sorting and norms.
void add_reductions(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/reductions-inl.hpp>
#endif
