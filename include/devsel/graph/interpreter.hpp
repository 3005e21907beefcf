#pragma once

#include <vector>

#include <devsel/graph/call.hpp>

namespace devsel::detail::graph {

/// Runs the nodes through the ordinary ops, which record gradients as usual. New tensors are made
/// on `device`.
std::vector<Value> run(const Graph& graph, std::vector<Value> inputs, Device device,
                       const Observer& observer);

}  // namespace devsel::detail::graph

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/interpreter-inl.hpp>
#endif
