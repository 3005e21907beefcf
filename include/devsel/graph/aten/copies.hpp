#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Conversions, joins and other rearrangements.
void add_copies(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/copies-inl.hpp>
#endif
