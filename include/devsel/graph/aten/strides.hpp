#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Ops that see PyTorch's layout in memory, which is not always devsel's.
void add_strides(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/strides-inl.hpp>
#endif
