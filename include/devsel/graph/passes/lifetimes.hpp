#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <devsel/graph/graph.hpp>

namespace devsel::detail::graph {

/// Marks a slot that must outlive every node.
inline constexpr std::size_t until_the_end = SIZE_MAX;

/// For each slot, the position of the last node that reads it, or else of the one that writes it.
inline std::vector<std::size_t> last_uses(const Graph& graph) {
  std::vector<std::size_t> last(graph.slots.size(), until_the_end);
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    for (const Argument& argument : graph.nodes[i].arguments) {
      if (argument.slot) last[*argument.slot] = i;
    }
    for (const std::optional<SlotIndex>& result : graph.nodes[i].results) {
      if (result) last[*result] = i;
    }
  }
  for (const Argument& output : graph.outputs) {
    if (output.slot) last[*output.slot] = until_the_end;
  }
  return last;
}

/// Has each value released as soon as no node needs it.
inline void plan_releases(Graph& graph) {
  const std::vector<std::size_t> last = last_uses(graph);
  for (SlotIndex slot = 0; slot < last.size(); ++slot) {
    if (last[slot] != until_the_end) graph.nodes[last[slot]].last_uses.push_back(slot);
  }
}

/// Which slots a node or the caller reads.
inline std::vector<bool> used_slots(const Graph& graph) {
  std::vector<bool> is_used(graph.slots.size());
  const auto mark = [&](const std::vector<Argument>& arguments) {
    for (const Argument& argument : arguments) {
      if (argument.slot) is_used[*argument.slot] = true;
    }
  };
  for (const Node& node : graph.nodes) mark(node.arguments);
  mark(graph.outputs);
  return is_used;
}

}  // namespace devsel::detail::graph
