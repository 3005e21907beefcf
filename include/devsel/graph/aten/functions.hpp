#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Elementwise functions and activations.
void add_functions(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/functions-inl.hpp>
#endif
