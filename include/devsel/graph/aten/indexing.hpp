#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Reading and writing by index.
void add_indexing(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/indexing-inl.hpp>
#endif
