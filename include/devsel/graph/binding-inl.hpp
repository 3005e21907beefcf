#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/graph/aten/limits.hpp>
#include <devsel/graph/binding.hpp>

namespace devsel::detail::graph {

/// Any of PyTorch's ops accepts these, since they cannot change a value. The graph states each
/// result's dtype and layout, and the device is the model's.
DEVSEL_INLINE bool is_hint(std::string_view name) {
  constexpr std::string_view hints[] = {"dtype",         "layout",       "device",
                                        "memory_format", "pin_memory",   "non_blocking",
                                        "cudnn_enable",  "cudnn_enabled"};
  return std::ranges::find(hints, name) != std::end(hints);
}

/// Whether an argument has the one value that a fixed parameter allows.
DEVSEL_INLINE bool is_constant(const Argument& argument, const Value& allowed) {
  const Value& given = argument.constant;
  if (argument.slot || given.kind() != allowed.kind()) return false;
  if (given.get_if<std::string>() != nullptr)
    return read<std::string>(given) == read<std::string>(allowed);
  return given.is_none() || read<double>(given) == read<double>(allowed);
}

/// Puts the arguments in the order of the op's parameters, or returns why they do not fit.
DEVSEL_INLINE std::optional<std::string> arrange(const Operator& op, const NamedArguments& given,
                                                 bool takes_hints,
                                                 std::vector<Argument>& arranged) {
  std::vector<std::optional<Argument>> places(op.parameters.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto& [name, argument] = given[i];
    const auto fixed = std::ranges::find(op.fixed, name, &Parameter::name);
    std::optional<std::size_t> position =
        name.empty() || op.is_positional ? i : op.position_of(name);
    if (!position && name == "self") position = op.position_of("input");  // As for dropout_.

    if (position && *position < places.size()) {
      places[*position] = argument;
    } else if (fixed != op.fixed.end()) {
      if (!is_constant(argument, fixed->fallback.value_or(Value{})))
        return fmt::format("its argument {} must be left at the default", name);
    } else if (!takes_hints || !is_hint(name)) {
      return fmt::format("its argument {} is not supported",
                         name.empty() ? std::to_string(i) : name);
    }
  }

  arranged.clear();
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::optional<Argument>& place = places[i];
    const Parameter& parameter = op.parameters[i];
    if (place) {
      arranged.push_back(*place);
    } else if (parameter.fallback) {
      arranged.push_back({*parameter.fallback});
    } else {
      return fmt::format("it is not supported without the argument {}", parameter.name);
    }
  }
  return std::nullopt;
}

DEVSEL_INLINE DType dispatched_dtype(const Graph& graph, const Node& node, Dispatch dispatch) {
  switch (dispatch) {
    case Dispatch::by_result: {
      const std::optional<SlotIndex> first =
          node.results.empty() ? std::nullopt : node.results.front();
      return first ? graph.slots[*first].dtype : DType::float32;
    }
    case Dispatch::by_input: return type_of(graph, node.arguments[0]).dtype;
    case Dispatch::by_operands:
      return promoted(type_of(graph, node.arguments[0]), type_of(graph, node.arguments[1]));
    case Dispatch::untyped: break;
  }
  return DType{};
}

/// The target that computes what an in-place one writes: "aten.add.Tensor" for "aten.add_.Tensor".
DEVSEL_INLINE std::optional<std::string> out_of_place(std::string target) {
  if (const std::size_t at = target.find(".__i");
      at != std::string::npos && !target.starts_with("aten.__invert__")) {
    return target.erase(at + 3, 1);
  }
  const std::size_t at = target.find("_.");
  if (at == std::string::npos || at == 0 || target[at - 1] == '_') return std::nullopt;
  return target.erase(at, 1);
}

DEVSEL_INLINE std::optional<std::string> bind_op(const Graph& graph, Node& node,
                                                 const NamedArguments& arguments) {
  const bool is_aten = node.target.starts_with("aten.") || node.target.starts_with("prims.");
  auto candidates = operators_for(node.target);
  const std::optional<std::string> pure =
      is_aten && candidates.empty() ? out_of_place(node.target) : std::nullopt;
  if (pure) candidates = operators_for(*pure);

  std::optional<std::string> misfit;
  std::optional<DType> missing_dtype;
  for (const std::shared_ptr<const Operator>& op : candidates) {
    if (auto reason = arrange(*op, arguments, is_aten, node.arguments)) {
      misfit = std::move(reason);
      continue;
    }
    const DType dtype = dispatched_dtype(graph, node, op->dispatch);
    node.kernel = op->kernels.at(static_cast<std::size_t>(dtype));
    node.widens = !node.kernel && is_narrow(dtype) && op->effect == Effect::pure;
    if (node.widens) node.kernel = op->kernels.at(static_cast<std::size_t>(compute_dtype(dtype)));
    if (!node.kernel) {
      missing_dtype = dtype;
      continue;
    }

    node.op = op;
    // An op such as squeeze_ changes only the layout, which its view has too.
    if (pure && op->effect == Effect::pure) node.update = Update::overwrites;
    const bool needs_tensor = node.update != Update::none || op->effect != Effect::pure;
    if (needs_tensor && (node.arguments.empty() || !node.arguments.front().slot))
      return "its first argument is no tensor";
    return aten::broken_limit(graph, node);
  }

  if (missing_dtype) return fmt::format("devsel does not compute it in {}", *missing_dtype);
  return misfit.value_or("devsel does not have this op");
}

DEVSEL_INLINE Node list_node(std::vector<Argument> items, SlotIndex list) {
  const auto gather = [](OpCall& call) {
    Value::List values;
    values.reserve(call.node.arguments.size());
    for (const Argument& item : call.node.arguments) values.push_back(call.frame[item]);
    call.frame.results.emplace_back(std::move(values));
  };
  static const auto op = std::make_shared<const Operator>("list()");
  return {.op = op, .kernel = gather, .arguments = std::move(items), .results = {list}};
}

}  // namespace devsel::detail::graph
