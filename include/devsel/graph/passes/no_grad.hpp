#pragma once

// In a no_grad block, an op that returns its very argument keeps that tensor's history. PyTorch's
// ops and devsel's do not do so at the same times: `contiguous`, for one, depends on the layout.

#include <optional>
#include <string>

#include <devsel/graph/passes/aliases.hpp>

namespace devsel::detail::graph {

inline bool returns_its_argument(const Graph& graph, const Node& node, const View& view) {
  if (node.has_in_place_name()) return true;  // Such as squeeze_.
  if (node.is("aten.flatten"))
    return graph.slots[view.base].rank == graph.slots[node.results.front().value_or(0)].rank;
  if (node.is("aten.contiguous")) return view.is_certain;
  return node.is("aten.to") || node.is("aten.type_as") || node.is("aten.positive") ||
         node.target.find("dropout") != std::string::npos;
}

inline void plan_no_grad(Graph& graph) {
  const Aliases aliases{graph};
  for (Node& node : graph.nodes) {
    if (node.grad_mode.value_or(true) || !aliases.written_by(node).empty()) continue;

    const std::optional<View> view = aliases.view_of(node, 0);
    if (view && returns_its_argument(graph, node, *view)) {
      node.grad_mode.reset();
    } else {
      node.detaches = true;
    }
  }
}

}  // namespace devsel::detail::graph
