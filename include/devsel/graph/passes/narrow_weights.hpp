#pragma once

// Holds the matrices of a graph's linear layers and embeddings in a narrow form.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <devsel/graph/call.hpp>
#include <devsel/graph/program.hpp>
#include <devsel/ops/narrow/narrow.hpp>

namespace devsel::detail::graph {

/// Where a node takes a matrix that may be narrow, if it does.
inline std::optional<std::size_t> matrix_position(const Node& node) {
  if (node.op == nullptr || node.op->is_registered) return std::nullopt;
  if (node.is("aten.linear")) return 1;
  return node.is("aten.embedding") ? std::optional<std::size_t>{0} : std::nullopt;
}

enum class Use : std::uint8_t { none, as_matrix, otherwise };

/// How the graph uses each slot.
inline std::vector<Use> uses_of_slots(const Graph& graph) {
  std::vector<Use> uses(graph.slots.size());
  const auto note = [&](const std::vector<Argument>& arguments, std::optional<std::size_t> matrix) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::optional<SlotIndex>& slot = arguments[i].slot;
      if (!slot) continue;
      const bool fits = i == matrix && graph.slots[*slot].rank == 2 &&
                        is_floating_point(graph.slots[*slot].dtype);
      uses[*slot] = std::max(uses[*slot], fits ? Use::as_matrix : Use::otherwise);
    }
  };
  for (const Node& node : graph.nodes) note(node.arguments, matrix_position(node));
  note(graph.outputs, std::nullopt);
  return uses;
}

/// Changes the nodes that read `slot`, now that it holds `Stored` for a matrix of `columns`.
template <class Stored>
void read_as_narrow(Graph& graph, SlotIndex slot, std::int64_t columns) {
  graph.slots[slot].dtype = dtype_of<Stored>;
  graph.slots[slot].example.reset();

  for (Node& node : graph.nodes) {
    const std::optional<std::size_t> matrix = matrix_position(node);
    if (!matrix || node.arguments[*matrix].slot != slot) continue;

    const DType result = graph.slots[node.results.at(0).value_or(0)].dtype;
    node.widens = false;
    node.kernel = [columns, result, is_linear = *matrix == 1](OpCall& call) {
      const Tensor<float> out =
          is_linear ? narrow_linear(call.at<Tensor<float>>(0), call.at<Tensor<Stored>>(1), columns,
                                    call.at<Tensor<float>>(2))
                    : narrow_embedding(call.at<Tensor<std::int64_t>>(1), call.at<Tensor<Stored>>(0),
                                       columns);
      call.frame.results.emplace_back(cast(out, result));
    };
  }
}

/// Narrows the weights at `positions`, which lie in one piece of memory, if they are one matrix
/// that is used as nothing else.
template <class Stored>
void narrow_if_matrix(Program& program, const std::vector<Use>& uses,
                      const std::vector<std::size_t>& positions, std::vector<AnyTensor>& tensors) {
  const AnyTensor matrix = tensors[positions.front()];
  Use use = Use::none;
  for (const std::size_t position : positions) {
    const bool is_same = are_same_elements(*handle_of(matrix), *handle_of(tensors[position]));
    use = std::max(use, is_same ? uses[program.weights[position].slot] : Use::otherwise);
  }
  if (use != Use::as_matrix) return;

  const auto convert = [](const char* op, const AnyTensor& given, const Shape& shape) -> AnyTensor {
    return narrowed_weights<Stored>(op, given, shape);
  };
  const std::string op =
      fmt::format("load_exported: \"{}\"", program.weights[positions.front()].name);
  const AnyTensor narrow = convert(op.c_str(), matrix.detach(), matrix.shape());

  for (const std::size_t position : positions) {
    Weight& weight = program.weights[position];
    if (weight.kind == Weight::Kind::parameter) weight.kind = Weight::Kind::buffer;
    weight.narrowed = {convert, matrix.shape()};
    tensors[position] = narrow;
    read_as_narrow<Stored>(program.graph, weight.slot, matrix.size(1));
  }
}

}  // namespace devsel::detail::graph
