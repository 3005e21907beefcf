#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Recurrent layers and their cells.
void add_recurrent(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/recurrent-inl.hpp>
#endif
