#pragma once

// Finds the op, and the kernel, for a call that is given by names.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <devsel/graph/promotion.hpp>
#include <devsel/graph/registry.hpp>

namespace devsel::detail::graph {

using NamedArguments = std::vector<std::pair<std::string, Argument>>;

/// Gives `node`, which has its target and results, its op, kernel and arguments. If there is no
/// such op, or none that honours every argument, it returns the reason.
std::optional<std::string> bind_op(const Graph& graph, Node& node, const NamedArguments& arguments);

/// A node with no target, which gathers values into a list.
Node list_node(std::vector<Argument> items, SlotIndex list);

}  // namespace devsel::detail::graph

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/binding-inl.hpp>
#endif
