#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/graph/passes/lifetimes.hpp>
#include <devsel/graph/passes/no_grad.hpp>
#include <devsel/graph/passes/unused_draws.hpp>
#include <devsel/graph/passes/updates.hpp>
#include <devsel/graph/pt2/graph_reader.hpp>
#include <devsel/graph/pt2/source.hpp>

namespace devsel::detail::graph::pt2 {

/// The name in {"as_tensor": {"name": ...}} or {"as_sym_int": {"as_name": ...}}. Null for a
/// constant.
DEVSEL_INLINE const std::string* name_of(const Json& argument) {
  const auto& [kind, value] = argument.choice();
  const Json* name = nullptr;
  if (kind == "as_tensor") name = &value["name"];
  if (kind.starts_with("as_sym_")) name = value.find("as_name");
  return name != nullptr ? &name->text() : nullptr;
}

DEVSEL_INLINE GraphReader::GraphReader(const Json& json, Graph& graph, Problems& problems,
                                       std::optional<bool> grad_mode)
    : json_{json},
      graph_{graph},
      problems_{problems},
      grad_mode_{grad_mode},
      records_{by_key(json["tensor_values"])} {}

DEVSEL_INLINE const Json& GraphReader::record_of(const std::string& tensor) const {
  const auto found = records_.find(tensor);
  if (found == records_.end())
    json_.file().reject("the graph does not describe {}", io::excerpt(tensor));
  return *found->second;
}

DEVSEL_INLINE void GraphReader::define(const std::string& name, const Argument& value) {
  // Each use copies a list, so a chain of names for lists could fill any memory.
  const Value& constant = value.constant;
  const Node* last = graph_.nodes.empty() ? nullptr : &graph_.nodes.back();
  const bool is_list = constant.get_if<Value::List>() != nullptr ||
                       (last != nullptr && last->target.empty() && last->results[0] == value.slot);
  if (is_list || constant.get_if<std::string>() != nullptr ||
      constant.get_if<Value::Subgraph>() != nullptr) {
    json_.file().reject("the graph gives the name {} to {}", io::excerpt(name),
                        is_list ? "a list" : constant.kind());
  }
  if (!values_.try_emplace(name, value).second)
    json_.file().reject("the graph computes {} twice", io::excerpt(name));
}

DEVSEL_INLINE Argument GraphReader::named(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end())
    json_.file().reject("the graph uses {} before it is computed", io::excerpt(name));
  return found->second;
}

DEVSEL_INLINE SlotIndex GraphReader::declare_tensor(const std::string& name) {
  const Json& json = record_of(name);
  const TensorRecord record{json};
  Slot slot{printable(name), record.dtype, true};
  if (record.obstacle.empty()) {
    slot.rank = static_cast<int>(json["sizes"].items().size());
    slot.example = example_layout(json);
    if (slot.example && !is_moderate(*slot.example)) slot.example.reset();
    slot.has_fixed_shape = std::ranges::all_of(
        json["sizes"].items(), [](const Json& size) { return size.find("as_int") != nullptr; });
  } else {
    problems_.add("it has " + record.obstacle, source_);
  }

  const SlotIndex index = graph_.add(std::move(slot));
  define(name, {{}, index});
  return index;
}

DEVSEL_INLINE std::optional<SlotIndex> GraphReader::declare(const Json& argument) {
  const std::string* name = name_of(argument);
  if (name == nullptr) return std::nullopt;
  const std::string& kind = argument.choice().first;
  if (kind == "as_tensor") return declare_tensor(*name);

  DType dtype = DType::int64;
  if (kind == "as_sym_float") dtype = DType::float64;
  if (kind == "as_sym_bool") dtype = DType::boolean;
  const SlotIndex index = graph_.add({printable(*name), dtype});
  define(*name, {{}, index});
  return index;
}

DEVSEL_INLINE Argument GraphReader::read_argument(const Json& argument) {
  const auto& [kind, value] = argument.choice();
  return read_item(kind, value);
}

DEVSEL_INLINE Argument GraphReader::read_item(std::string_view kind, const Json& value) {
  if (kind == "as_tensor") return named(value["name"].text());
  if (kind == "as_name") return named(value.text());
  if (kind == "as_int" || kind == "as_scalar_type") return {value.integer()};
  if (kind == "as_float") return {real_of(value)};
  if (kind == "as_bool") return {value.flag()};
  if (kind == "as_string") return {value.text()};
  if (kind == "as_graph") return {read_branch(value["graph"])};
  if (kind == "as_none" || kind == "as_device" || kind == "as_layout" || kind == "as_memory_format")
    return {};

  if (kind.ends_with('s')) return read_list(kind.substr(0, kind.size() - 1), value);
  if (kind.starts_with("as_sym_") || kind == "as_optional_tensor") return read_argument(value);
  problems_.add(
      fmt::format("it has an argument of the kind {}, which devsel lacks", io::excerpt(kind)),
      source_);
  return {};
}

/// A list is a constant if all its items are. Otherwise a node gathers them.
DEVSEL_INLINE Argument GraphReader::read_list(std::string_view item_kind, const Json& items) {
  std::vector<Argument> arguments;
  Value::List constants;
  for (const Json& item : items.items()) {
    arguments.push_back(read_item(item_kind, item));
    if (!arguments.back().slot) constants.push_back(arguments.back().constant);
  }
  if (constants.size() == arguments.size()) return {std::move(constants)};

  const SlotIndex list = graph_.add({"list"});
  graph_.nodes.push_back(list_node(std::move(arguments), list));
  return {{}, list};
}

DEVSEL_INLINE Value GraphReader::read_branch(const Json& json) {
  const auto branch = std::make_shared<Graph>();
  GraphReader reader{json, *branch, problems_};
  for (const Json& input : json["inputs"].items()) {
    const std::optional<SlotIndex> slot = reader.declare(input);
    branch->inputs.push_back(slot ? *slot : branch->add({"constant"}));
  }
  reader.read_nodes();
  for (const Json& output : json["outputs"].items())
    branch->outputs.push_back(reader.read_argument(output));
  finish(*branch, problems_);
  return Value::Subgraph{branch};
}

/// The node's arguments are some settings, the block's graph, and then the graph's inputs.
DEVSEL_INLINE void GraphReader::read_block(const Json& node, std::size_t graph_position,
                                           std::optional<bool> grad_mode) {
  const std::span given = std::span{node["inputs"].items()}.subspan(graph_position);
  const Json& json = given.front()["arg"]["as_graph"]["graph"];
  const Json::Items& inputs = json["inputs"].items();
  const Json::Items& outputs = json["outputs"].items();
  if (inputs.size() != given.size() - 1)
    json_.file().reject("a block of the graph has the wrong number of inputs");

  GraphReader inner{json, graph_, problems_, grad_mode};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (const std::string* name = name_of(inputs[i]))
      inner.define(*name, read_argument(given[i + 1]["arg"]));
  }
  inner.read_nodes();

  std::size_t next = 0;
  const auto pass_on = [&](const std::string* name) {
    if (name != nullptr && next >= outputs.size())
      json_.file().reject("a block of the graph has too few outputs");
    if (name != nullptr) define(*name, inner.read_argument(outputs[next]));
    ++next;
  };
  for (const Json& result : node["outputs"].items()) {
    if (const Json* list = result.find("as_tensors")) {
      for (const Json& tensor : list->items()) pass_on(&tensor["name"].text());
    } else {
      pass_on(name_of(result));
    }
  }
}

DEVSEL_INLINE void GraphReader::read_node(const Json& json) {
  source_ = source_of(json);
  std::string_view target = json["target"].text();
  if (target.starts_with("torch.ops.")) target.remove_prefix(std::string_view{"torch.ops."}.size());

  const Json::Items& inputs = json["inputs"].items();
  if (target == "higher_order.wrap_with_set_grad_enabled" && inputs.size() > 1) {
    return read_block(json, 1, inputs[0]["arg"]["as_bool"].flag());
  }
  if (target == "higher_order.wrap_with_autocast" && inputs.size() > 4) {
    // The graph states the dtype that autocast gave each result, and ops follow that.
    return read_block(json, 4, grad_mode_);
  }

  NamedArguments arguments;
  for (const Json& input : inputs)
    arguments.emplace_back(printable(input["name"].text()), read_argument(input["arg"]));

  Node node{printable(target), source_};
  node.grad_mode = grad_mode_;
  node.draws_dropout_mask = draws_a_dropout_mask(json);
  for (const Json& result : json["outputs"].items()) {
    if (const Json* list = result.find("as_tensors")) {
      for (const Json& tensor : list->items())
        node.results.emplace_back(declare_tensor(tensor["name"].text()));
    } else {
      node.results.push_back(declare(result));
    }
  }
  add_node(std::move(node), arguments);
}

DEVSEL_INLINE void GraphReader::add_node(Node node, const NamedArguments& arguments) {
  if (node.target.empty()) json_.file().reject("a node of the graph has no op");
  if (node.results.empty()) node.results.emplace_back();
  if (const std::optional<std::string> reason = bind_op(graph_, node, arguments)) {
    problems_.add_op(node.target, *reason, node.source);
  } else {
    graph_.nodes.push_back(std::move(node));
  }
}

DEVSEL_INLINE void GraphReader::read_nodes() {
  for (const Json& node : json_["nodes"].items()) read_node(node);
  source_.clear();
}

DEVSEL_INLINE void finish(Graph& graph, Problems& problems) {
  drop_unused_draws(graph);
  const std::vector<bool> is_used = used_slots(graph);
  for (Node& node : graph.nodes) {
    for (std::size_t i = 1; i < node.results.size(); ++i) {
      std::optional<SlotIndex>& result = node.results[i];
      if (result && !is_used[*result]) result.reset();
      if (result && i >= node.op->result_count)
        problems.add_op(node.target, fmt::format("its result {} is not supported", i), node.source);
    }
  }
  for (const Node* node : UpdatePlanner{graph}.run()) {
    problems.add_op(node->target,
                    "the model later writes to it or to its argument, and the file does not show "
                    "whether it is a view",
                    node->source);
  }
  plan_no_grad(graph);
  plan_releases(graph);
}

}  // namespace devsel::detail::graph::pt2
