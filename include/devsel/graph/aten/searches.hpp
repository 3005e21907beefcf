#pragma once

#include <devsel/graph/table.hpp>

namespace devsel::detail::graph::aten {

/// Ops that find or count values.
void add_searches(Table& table);

}  // namespace devsel::detail::graph::aten

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/aten/searches-inl.hpp>
#endif
