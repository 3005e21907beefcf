#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Ops that look up the rows of a table.
void add_embeddings(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/embeddings-inl.hpp>
#endif
