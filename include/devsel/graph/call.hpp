#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/conversion.hpp>
#include <devsel/graph/operator.hpp>

namespace devsel {
namespace detail::graph {

/// Sees each node's results as soon as it has run.
using Observer = std::function<void(const Node&, std::span<const Value>)>;

/// One run of a graph.
struct Frame {
  const Graph& graph;
  Device device;
  const Observer& observer;
  std::vector<Value> values;        ///< One for each slot.
  std::vector<Value> results = {};  ///< Of the node that is running.

  const Value& operator[](const Argument& argument) const {
    return argument.slot ? values[*argument.slot] : argument.constant;
  }
};

}  // namespace detail::graph

/// The arguments with which a graph calls an op.
class OpCall {
 public:
  OpCall(detail::graph::Frame& running, const detail::graph::Node& called)
      : frame{running}, node{called} {}

  /// An argument as a Tensor<T>, an AnyTensor, a number, a bool, a std::string or a Shape, or as a
  /// std::vector or std::optional of those. A tensor is converted to T.
  template <class T>
  T get(std::string_view name) const {
    const std::optional<std::size_t> position = node.op->position_of(name);
    if (!position) detail::fail<Error>("the op's signature has no parameter \"{}\"", name);
    return at<T>(*position);
  }

  template <class T>
  T at(std::size_t position) const {
    return detail::graph::read<T>(frame[node.arguments.at(position)]);
  }

  /// The model's device, on which to make new tensors.
  Device device() const { return frame.device; }

  detail::graph::Frame& frame;
  const detail::graph::Node& node;
};

}  // namespace devsel
