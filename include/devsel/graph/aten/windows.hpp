#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Convolution, pooling and resampling.
void add_windows(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/windows-inl.hpp>
#endif
