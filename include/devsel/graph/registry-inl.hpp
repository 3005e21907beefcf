#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/graph/aten/arithmetic.hpp>
#include <devsel/graph/aten/control.hpp>
#include <devsel/graph/aten/copies.hpp>
#include <devsel/graph/aten/factories.hpp>
#include <devsel/graph/aten/functions.hpp>
#include <devsel/graph/aten/indexing.hpp>
#include <devsel/graph/aten/layers.hpp>
#include <devsel/graph/aten/losses.hpp>
#include <devsel/graph/aten/recurrent.hpp>
#include <devsel/graph/aten/reductions.hpp>
#include <devsel/graph/aten/views.hpp>
#include <devsel/graph/aten/windows.hpp>
#include <devsel/graph/registry.hpp>
#include <devsel/runtime/fork.hpp>

namespace devsel {
namespace detail::graph {

DEVSEL_INLINE const Operators& built_in_operators() {
  static const Operators& operators = *[] {
    Table table;
    for (const auto add :
         {aten::add_arithmetic, aten::add_control, aten::add_copies, aten::add_factories,
          aten::add_functions, aten::add_indexing, aten::add_layers, aten::add_losses,
          aten::add_recurrent, aten::add_reductions, aten::add_views, aten::add_windows}) {
      add(table);
    }
    auto* all = new Operators;
    for (const auto& op : table.operators()) {
      for (const std::string& name : op->names) all->emplace(name, op);
    }
    return all;
  }();
  return operators;
}

/// Those for this very overload, and then those for every overload.
DEVSEL_INLINE std::vector<std::shared_ptr<const Operator>> matching(const Operators& operators,
                                                                    std::string_view target) {
  std::vector<std::shared_ptr<const Operator>> found;
  for (const std::string_view name : {target, target.substr(0, target.rfind('.'))}) {
    const auto [first, last] = operators.equal_range(name);
    for (auto each = first; each != last; ++each) found.push_back(each->second);
  }
  return found;
}

DEVSEL_INLINE std::vector<std::shared_ptr<const Operator>> operators_for(std::string_view target) {
  {
    const std::lock_guard lock{fork_safe_mutex<registry_mutex>()};
    if (auto found = matching(registered_operators(), target); !found.empty()) return found;
  }

  // The tables leave out the prefix of PyTorch's own ops.
  constexpr std::string_view own = "aten.";
  if (target.starts_with(own)) return matching(built_in_operators(), target.substr(own.size()));
  const auto found = built_in_operators().find(target);
  if (found == built_in_operators().end()) return {};
  return {found->second};
}

/// A mistake in the user's function is named here, before a later op can broadcast it away.
DEVSEL_INLINE void check_registered_results(const OpCall& call,
                                            const std::vector<AnyTensor>& results) {
  const auto& slots = call.node.results;
  const bool expects_none = slots.size() == 1 && !slots.front();
  const std::size_t count = expects_none ? 0 : slots.size();
  if (results.size() > count) {
    fail<Error>("the registered function gave {} results, but the graph expects {}", results.size(),
                count);
  }

  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::optional<SlotIndex>& index = slots[i];
    if (!index || !results[i].defined()) continue;

    const Slot& slot = call.frame.graph.slots[*index];
    const Shape& shape = results[i].shape();
    if (slot.has_fixed_shape && slot.example && shape != slot.example->shape) {
      fail<ShapeError>("its result has shape {}, but the graph expects {}", shape,
                       slot.example->shape);
    }
    if (shape.dim() != slot.rank) {
      fail<ShapeError>("its result has shape {}, but the graph expects {} dimensions", shape,
                       slot.rank);
    }
  }
}

}  // namespace detail::graph

DEVSEL_INLINE void register_op(std::string_view signature,
                               std::function<std::vector<AnyTensor>(const OpCall&)> function) {
  namespace graph = detail::graph;
  const auto op = std::make_shared<graph::Operator>(signature);
  if (!function) throw Error("register_op: the function is empty");
  for (std::string& name : op->names) {
    // Python spells an op's name in each of these ways.
    if (name.starts_with("torch.ops.")) name.erase(0, std::string_view{"torch.ops."}.size());
    if (const std::size_t colons = name.find("::"); colons != std::string::npos)
      name.replace(colons, 2, ".");
    if (name.find('.') == std::string::npos)
      detail::fail<Error>(R"(register_op: "{0}" needs its namespace, as in "mylib.{0}")", name);
  }

  op->is_registered = true;
  op->kernels.front() = [function = std::move(function)](OpCall& call) {
    const std::vector<AnyTensor> results = function(call);
    graph::check_registered_results(call, results);
    graph::give(call, results);
  };

  const std::lock_guard lock{detail::fork_safe_mutex<graph::registry_mutex>()};
  for (const std::string& name : op->names) {
    graph::registered_operators().erase(name);
    graph::registered_operators().emplace(name, op);
  }
}

}  // namespace devsel
