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

#include <devsel/graph/passes/aliases.hpp>
#include <devsel/graph/passes/lifetimes.hpp>

namespace devsel::detail::graph {

class UpdatePlanner {
 public:
  explicit UpdatePlanner(Graph& graph)
      : graph_{graph}, aliases_{graph}, owner_(graph.slots.size()), writes_(graph.slots.size()) {
    std::iota(owner_.begin(), owner_.end(), SlotIndex{0});
  }

  /// Returns the nodes of which it cannot tell whether they give a view, though that matters.
  std::vector<const Node*> run() && {
    find_writes();
    if (std::ranges::none_of(graph_.slots, &Slot::is_written)) return {};
    return plan_aliasing();
  }

 private:
  void find_writes() {
    std::vector<std::size_t> last_use = last_uses(graph_);  // An owner's counts its views.
    for (const SlotIndex input : graph_.inputs) last_use[input] = until_the_end;

    for (std::size_t i = 0; i < graph_.nodes.size(); ++i) {
      Node& node = graph_.nodes[i];
      // Under no_grad, an update keeps the tensor's history, and a new tensor would have none.
      if (node.update == Update::overwrites && node.grad_mode.value_or(true) &&
          last_use[owner_[node.arguments.front().slot.value_or(0)]] == i) {
        node.update = Update::replaces;
      }

      for (const SlotIndex slot : aliases_.written_by(node)) {
        writes_[owner_[slot]].push_back(i);
        graph_.slots[owner_[slot]].is_written = true;
      }
      for (std::size_t r = 0; r < node.results.size(); ++r) {
        const std::optional<View> view = aliases_.view_of(node, r);
        if (!view) continue;
        const SlotIndex result = node.results[r].value_or(0);
        const SlotIndex owner = owner_[result] = owner_[view->base];
        last_use[owner] = std::max(last_use[owner], last_use[result]);
      }
    }
  }

  std::vector<const Node*> plan_aliasing() {
    std::vector<const Node*> doubtful;
    std::vector<std::size_t> last_use = last_uses(graph_);  // A slot's counts its views.

    for (std::size_t i = graph_.nodes.size(); i-- > 0;) {
      Node& node = graph_.nodes[i];
      // Any op of devsel's may return its argument where there is nothing to compute.
      node.aliasing = Aliasing::forbidden;

      for (std::size_t r = 0; r < node.results.size(); ++r) {
        const std::optional<View> view = aliases_.view_of(node, r);
        if (!view) continue;
        const SlotIndex result = node.results[r].value_or(0);
        last_use[view->base] = std::max(last_use[view->base], last_use[result]);

        const std::vector<std::size_t>& writes = writes_[owner_[result]];
        const auto next_write = std::ranges::lower_bound(writes, i);
        const bool matters = next_write != writes.end() && *next_write <= last_use[result];
        node.aliasing = matters && view->may_differ ? Aliasing::required : Aliasing::either;
        if (matters && !view->is_certain) doubtful.push_back(&node);
      }
    }
    return doubtful;
  }

  Graph& graph_;
  Aliases aliases_;
  std::vector<SlotIndex> owner_;                  ///< The slot whose memory each one views.
  std::vector<std::vector<std::size_t>> writes_;  ///< For an owner, the nodes that write to it.
};

}  // namespace devsel::detail::graph
