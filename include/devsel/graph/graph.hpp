#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/core/layout.hpp>
#include <devsel/graph/value.hpp>

namespace devsel {

class OpCall;

namespace detail::graph {

struct Operator;

using Kernel = std::function<void(OpCall&)>;

/// The position of a value among those that a run of a graph holds.
using SlotIndex = std::size_t;

/// What is known about a value before the graph runs. Each is written once.
struct Slot {
  std::string name;
  DType dtype = DType::float32;  ///< Of a tensor, or of a number: bool, int64 or float64.
  bool is_tensor = false;
  int rank = 0;
  std::optional<Layout> example = {};  ///< A tensor's layout in PyTorch, for the example inputs.
  bool has_fixed_shape = false;        ///< Whether any inputs give it the example's shape.
  bool is_written = false;             ///< Whether it owns memory that a node changes.
};

/// A constant, or else the value in a slot.
struct Argument {
  Value constant = {};
  std::optional<SlotIndex> slot = {};
};

/// What a node does to its first argument.
enum class Update : std::uint8_t {
  none,
  overwrites,  ///< The op's result is written into it.
  replaces,    ///< Nothing can see the old values again, so the result just takes their place.
};

/// Whether a node's result must share memory with its first argument, or with none of them. It only
/// matters in a graph that writes to memory.
enum class Aliasing : std::uint8_t { either, required, forbidden };

struct Node {
  std::string target = {};  ///< As in "aten.add.Tensor".
  std::string source = {};  ///< The line of Python that made it.
  std::shared_ptr<const Operator> op = {};
  Kernel kernel = {};

  std::vector<Argument> arguments = {};  ///< In the order of the op's parameters.
  std::vector<std::optional<SlotIndex>> results = {};
  std::vector<SlotIndex> last_uses = {};  ///< The slots that are released after it.

  std::optional<bool> grad_mode = {};  ///< Set inside a no_grad or enable_grad block.
  bool widens = false;    ///< Whether its kernel is for the type that its narrow one computes in.
  bool detaches = false;  ///< Whether its results must have no history.
  Update update = Update::none;
  Aliasing aliasing = Aliasing::either;
  bool draws_dropout_mask = false;

  bool has_in_place_name() const {
    return target.find("_.") != std::string::npos && target.find("__.") == std::string::npos;
  }

  /// Whether it is any overload of an op such as "aten.add".
  bool is(std::string_view name) const {
    return target.starts_with(name) &&
           std::string_view{target}.substr(name.size()).starts_with('.');
  }
};

struct Graph {
  std::vector<Slot> slots;
  std::vector<SlotIndex> inputs;
  std::vector<Node> nodes;  ///< In the order in which they run.
  std::vector<Argument> outputs;

  SlotIndex add(Slot slot) {
    slots.push_back(std::move(slot));
    return slots.size() - 1;
  }
};

/// Calls `visit(node)` for every node, including those in the branches of a `cond`.
template <class Visit>
void for_each_node(const Graph& graph, const Visit& visit) {
  for (const Node& node : graph.nodes) {
    visit(node);
    for (const Argument& argument : node.arguments) {
      if (const auto* branch = argument.constant.get_if<Value::Subgraph>())
        for_each_node(**branch, visit);
    }
  }
}

}  // namespace detail::graph
}  // namespace devsel
