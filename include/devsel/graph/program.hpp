#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <devsel/graph/graph.hpp>
#include <devsel/graph/signature.hpp>
#include <devsel/nn/module/members.hpp>

namespace devsel::detail::graph {

/// A tensor that the model holds.
struct Weight {
  enum class Kind : std::uint8_t { parameter, buffer, unsaved };

  std::string name;
  Kind kind;
  SlotIndex slot;
  std::optional<nn::Converter> narrowed = {};  ///< Set if it is held in a narrow form.
};

/// Everything about a model but its tensors' values. It never changes, so threads may share it.
struct Program {
  Graph graph;  ///< Its inputs are the weights, and then the caller's.
  std::vector<Weight> weights;
  Signature signature;
  std::vector<std::string> output_names;
  std::vector<std::string> output_types;  ///< As in "float32 [s0, 10]".

  /// Where, among the tensors and numbers of the example inputs, the graph took one as a constant.
  std::set<std::size_t> constant_positions;

  /// A node, such as dropout, that shows that the model was in training mode.
  std::optional<std::string> training_node;
};

}  // namespace devsel::detail::graph
