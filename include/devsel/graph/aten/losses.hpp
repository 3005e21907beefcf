#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Losses.
void add_losses(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/losses-inl.hpp>
#endif
