#pragma once

// What a signature cannot say about the calls that an op takes. These are refused when a model is
// loaded, and not when it first runs.

#include <optional>
#include <string>
#include <string_view>

#include <devsel/graph/conversion.hpp>
#include <devsel/graph/operator.hpp>

namespace devsel::detail::graph::aten {

/// Whether PyTorch's tensor had no gaps or repeats in memory. Then its strides at any size follow
/// from their order in the example.
inline bool was_dense(const Slot& slot) {
  const std::optional<Layout>& layout = slot.example;
  return layout && !layout->may_overlap() && layout->span() == layout->numel();
}

/// The reason why a node that has its op and arguments cannot run, if there is one.
inline std::optional<std::string> broken_limit(const Graph& graph, const Node& node) {
  if (node.arguments.empty() || !node.arguments.front().slot) return std::nullopt;
  const Slot& input = graph.slots[node.arguments.front().slot.value_or(0)];
  const std::string_view name = node.op->names.front();

  if (name == "as_strided" || name == "sym_stride") {
    if (!was_dense(input)) return "its tensor has gaps in memory; call contiguous() on it first";
  } else if (name == "sym_storage_offset") {
    if (!input.example || input.example->offset != 0) return "its tensor is part of another";
  } else if (name == "linalg_norm.default" && node.arguments.size() > 2) {
    const auto* dims = node.arguments[2].constant.get_if<Value::List>();
    const bool is_matrix = dims != nullptr ? dims->size() != 1 : input.rank != 1;
    if (is_matrix && !node.arguments[1].constant.is_none())
      return "of the norms of a matrix, only Frobenius's is supported";
  } else if (name == "pairwise_distance" || name == "triplet_margin_loss" ||
             name == "margin_ranking_loss") {
    // PyTorch subtracts before it converts to float, and so wraps.
    if (input.dtype == DType::uint8) return "devsel does not compute it in uint8";
  } else if (name == "lstm.input" && node.results.size() == 3) {
    const std::optional<Layout>& h = graph.slots[node.results[1].value_or(0)].example;
    const std::optional<Layout>& c = graph.slots[node.results[2].value_or(0)].example;
    if (h && c && h->shape != c->shape) return "proj_size is not supported";
  }
  return std::nullopt;
}

}  // namespace devsel::detail::graph::aten
