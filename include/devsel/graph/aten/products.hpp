#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Matrix products, and attention.
void add_products(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/products-inl.hpp>
#endif
