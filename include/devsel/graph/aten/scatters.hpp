#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Ops that send each element to the place that an index names.
void add_scatters(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/scatters-inl.hpp>
#endif
