#pragma once

// Most in-place ops in a model, such as `x += residual`, only save memory. Those become ordinary
// ops, whose gradients need no copies. The others are seen through a view, a buffer or an input, so
// for them it matters which tensors share memory. devsel's layouts are not always PyTorch's, and so
// `reshape` might copy where PyTorch's gave a view, or the reverse.

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <vector>

#include <devsel/graph/operator.hpp>
#include <devsel/graph/passes/lifetimes.hpp>

namespace devsel::detail::graph {

/// Whether an op that may copy gave a view in PyTorch, if its example shows that.
inline Aliasing aliasing_in_pytorch(const Slot& from, const Slot& to) {
  if (!from.example || !to.example) return Aliasing::either;
  if (from.dtype != to.dtype) return Aliasing::forbidden;

  if (from.example->numel() != to.example->numel()) return Aliasing::either;
  const std::optional<Layout> view = from.example->reshaped(to.example->shape);
  for (int d = 0; d < to.example->dim(); ++d) {
    const bool differs = !view || view->strides[d] != to.example->strides[d];
    if (differs && to.example->shape[d] > 1) return Aliasing::forbidden;
  }
  return Aliasing::required;
}

inline void plan_updates(Graph& graph) {
  // The slots that may share memory form a group, which is named for the first of them.
  std::vector<SlotIndex> group(graph.slots.size());
  std::iota(group.begin(), group.end(), SlotIndex{0});
  std::vector<std::size_t> group_last_use = last_uses(graph);
  for (const SlotIndex input : graph.inputs) group_last_use[input] = until_the_end;
  std::vector<bool> is_written(graph.slots.size());

  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    Node& node = graph.nodes[i];
    if (node.update == Update::none && node.op->effect == Effect::pure) continue;

    const SlotIndex first = group[node.arguments.front().slot.value_or(0)];
    // Under no_grad, an update keeps the tensor's history, and a new tensor would have none.
    if (node.update == Update::overwrites && group_last_use[first] == i && !node.grad_mode) {
      node.update = Update::replaces;
      continue;
    }
    if (node.update == Update::overwrites || node.op->effect == Effect::in_place)
      is_written[first] = true;
    for (const std::optional<SlotIndex>& result : node.results) {
      if (!result) continue;
      group[*result] = first;
      group_last_use[first] = std::max(group_last_use[first], group_last_use[*result]);
    }
  }

  for (Node& node : graph.nodes) {
    for (const std::optional<SlotIndex>& result : node.results) {
      if (!result || !is_written[group[*result]]) continue;
      if (group[*result] == *result) {
        node.aliasing = Aliasing::forbidden;
      } else if (node.op->effect == Effect::may_copy) {
        const Slot& from = graph.slots[node.arguments.front().slot.value_or(0)];
        node.aliasing = aliasing_in_pytorch(from, graph.slots[*result]);
      }
    }
  }
}

}  // namespace devsel::detail::graph
