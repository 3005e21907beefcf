#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <devsel/graph/operator.hpp>
#include <devsel/graph/passes/lifetimes.hpp>

namespace devsel::detail::graph {

/// Layer drop, as in wav2vec2, draws its number in evaluation too, and then ignores it. A model
/// that draws numbers cannot be frozen.
inline void drop_unused_draws(Graph& graph) {
  const std::vector<bool> is_used = used_slots(graph);
  std::erase_if(graph.nodes, [&](const Node& node) {
    const auto is_needed = [&](std::optional<SlotIndex> slot) { return slot && is_used[*slot]; };
    const bool draws = node.target.starts_with("aten.rand") && !node.op->is_registered;
    return draws && !node.has_in_place_name() && std::ranges::none_of(node.results, is_needed);
  });
}

}  // namespace devsel::detail::graph
