#pragma once

// What each node does with memory in PyTorch: which argument a result views, and which it writes.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/conversion.hpp>
#include <devsel/graph/operator.hpp>

namespace devsel::detail::graph {

/// A result that shares the memory of an earlier slot, or may do so.
struct View {
  SlotIndex base;
  bool is_certain = true;  ///< That PyTorch gives a view.
  bool may_differ = true;  ///< Whether devsel's op might copy all the same.
};

class Aliases {
 public:
  explicit Aliases(const Graph& graph) : graph_{graph}, lists_(graph.slots.size()) {
    for (const Node& node : graph.nodes) {
      const bool is_list = node.target.empty() && node.results.size() == 1;
      if (const auto list = is_list ? node.results.front() : std::nullopt) lists_[*list] = &node;
    }
  }

  /// Nothing if PyTorch gives the node's result at `position` new memory.
  std::optional<View> view_of(const Node& node, std::size_t position) const {
    const std::optional<SlotIndex> result = node.results[position];
    if (!result) return std::nullopt;
    if (node.is("aten.einsum") || node.is("aten.meshgrid") || node.is("aten.broadcast_tensors"))
      return view_of_item(node, position);

    const auto first = node.arguments.empty() ? std::nullopt : node.arguments.front().slot;
    if (!first) return std::nullopt;
    if (node.update == Update::overwrites) return View{*first, true, false};
    if (node.op->is_registered && node.has_in_place_name()) return View{*first};

    switch (node.op->effect) {
      case Effect::pure: return drops_nothing(node) ? std::optional{View{*first}} : std::nullopt;
      case Effect::may_copy: return view_by_layout(node, *first, *result);
      default: return View{*first, true, false};
    }
  }

  std::vector<SlotIndex> written_by(const Node& node) const {
    std::vector<SlotIndex> written;
    if (node.update == Update::overwrites || node.op->effect == Effect::in_place) {
      written.push_back(node.arguments.front().slot.value_or(0));
    } else if (may_write_any_argument(node)) {
      add_slots(node, written);
    }
    return written;
  }

 private:
  /// A file does not say which arguments a custom op changes, but one with no result changes some.
  static bool may_write_any_argument(const Node& node) {
    if (node.op->is_registered) return node.has_in_place_name() || !node.results.front();

    return std::ranges::any_of(node.arguments, [](const Argument& argument) {
      const auto* branch = argument.constant.get_if<Value::Subgraph>();
      return branch != nullptr && std::ranges::any_of((*branch)->inputs, [&](SlotIndex input) {
               return (*branch)->slots[input].is_written;
             });
    });
  }

  static bool drops_nothing(const Node& node) {
    const std::optional<std::size_t> p = node.op->position_of("p");
    if (!p || !(node.is("aten.dropout") || node.is("aten.feature_dropout"))) return false;
    return !node.arguments[*p].slot && read<double>(node.arguments[*p].constant) == 0;
  }

  void add_slots(const Node& node, std::vector<SlotIndex>& slots) const {
    for (const Argument& argument : node.arguments) {
      if (!argument.slot) continue;
      slots.push_back(*argument.slot);
      if (lists_[*argument.slot] == nullptr) continue;
      for (const Argument& item : lists_[*argument.slot]->arguments) {
        if (item.slot) slots.push_back(*item.slot);
      }
    }
  }

  /// For an op that takes a list of tensors, and may give a view of each.
  std::optional<View> view_of_item(const Node& node, std::size_t position) const {
    for (const Argument& argument : node.arguments) {
      const Node* list = argument.slot ? lists_[*argument.slot] : nullptr;
      if (list == nullptr || list->arguments.size() != node.results.size()) continue;
      if (const auto item = list->arguments[position].slot) return View{*item, false};
    }
    return std::nullopt;
  }

  /// The layouts of the example show whether an op such as reshape copied.
  std::optional<View> view_by_layout(const Node& node, SlotIndex base, SlotIndex result) const {
    if (graph_.slots[base].dtype != graph_.slots[result].dtype) return std::nullopt;
    if (node.is("aten.view") || node.is("aten.view_as")) return View{base};

    const std::optional<Layout>& from = graph_.slots[base].example;
    const std::optional<Layout>& to = graph_.slots[result].example;
    if (!from || !to || from->numel() != to->numel()) return View{base, false};

    const std::optional<Layout> view = from->reshaped(to->shape);
    for (int d = 0; d < to->dim(); ++d) {
      if (to->shape[d] > 1 && (!view || view->strides[d] != to->strides[d])) return std::nullopt;
    }
    return View{base};
  }

  const Graph& graph_;
  std::vector<const Node*> lists_;  ///< For the slot of a list, the node that gathers it.
};

}  // namespace devsel::detail::graph
