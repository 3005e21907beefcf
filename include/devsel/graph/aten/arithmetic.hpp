#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Elementwise ops with several operands.
void add_arithmetic(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/arithmetic-inl.hpp>
#endif
