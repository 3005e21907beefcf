#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Softmax, norms and distances.
void add_norms(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/norms-inl.hpp>
#endif
