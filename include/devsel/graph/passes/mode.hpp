#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/graph/conversion.hpp>
#include <devsel/graph/operator.hpp>

namespace devsel::detail::graph {

/// Whether the node would compute something else, had the model been exported for evaluation.
inline bool is_in_training_mode(const Node& node) {
  const auto argument = [&](std::string_view name) {
    const std::optional<std::size_t> position = node.op->position_of(name);
    return position ? node.arguments[*position] : Argument{};
  };
  const auto is_on = [&](std::string_view name) {
    const Argument given = argument(name);
    return given.slot || (!given.constant.is_none() && read<bool>(given.constant));
  };

  const bool drops = is_on("dropout_p") || (is_on("train") && (is_on("p") || is_on("dropout")));
  const bool updates_statistics =
      (is_on("training") || is_on("use_input_stats")) && is_on("running_mean");
  return drops || updates_statistics || node.draws_dropout_mask;
}

/// Describes the first such node.
inline std::optional<std::string> find_training_node(const Graph& graph) {
  std::optional<std::string> found;
  for_each_node(graph, [&](const Node& node) {
    if (!found && is_in_training_mode(node))
      found = node.source.empty() ? node.target : node.target + ", at " + node.source;
  });
  return found;
}

}  // namespace devsel::detail::graph
