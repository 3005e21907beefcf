#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Extremes, sorting and order statistics.
void add_orders(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/orders-inl.hpp>
#endif
