#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include <devsel/autograd/backward.hpp>
#include <devsel/autograd/pass.hpp>
#include <devsel/autograd/request.hpp>
#include <devsel/core/format.hpp>

namespace devsel::detail {

inline void check_can_keep_gradient(const char* op, const Handle& tensor) {
  if (!requires_grad(tensor)) fail<Error>("{}: the tensor does not require grad", op);
  if (tensor->layout.may_overlap()) {
    fail<Error>("{}: the elements of this view overlap, as after expand; use a clone() of it", op);
  }
  if (root_of(tensor) != tensor && tensor->lineage == nullptr) {
    fail<Error>("{}: this view was taken before its base required grad; take it again", op);
  }
}

DEVSEL_INLINE void retain_grad(const Handle& tensor) {
  if (tensor->is_trainable_leaf) return;
  check_can_keep_gradient("retain_grad", tensor);

  const Handle& root = root_of(tensor);
  Retained& retained = root->node ? root->node->retained : root->retained;
  std::erase_if(retained,
                [&](const auto& other) { return other.expired() || other.lock() == tensor; });
  retained.emplace_back(tensor);
}

/// Limits a pass to the part of the graph that lies between the outputs and the requested tensors.
class NarrowedRequest : public BackwardPass::Request {
 public:
  NarrowedRequest(const std::vector<Handle>& outputs, const std::vector<Handle>& inputs)
      : Request{{}, &contains} {
    for (const Handle& input : std::set<Handle>(inputs.begin(), inputs.end())) {
      check_can_keep_gradient("grad", input);
      tensors.emplace_back(input);
      useful_.insert(edge_to(input).target());
    }

    // Shallowest first, so that each node comes after all those that it leads to.
    for (const auto& [depth, node] : nodes_behind(outputs)) {
      for (const Branch& branch : node->branches) {
        if (useful_.contains(branch.edge.target())) useful_.insert(node);
      }
    }
  }

 private:
  static bool contains(const Request& self, const void* target) {
    return static_cast<const NarrowedRequest&>(self).useful_.contains(target);
  }

  static std::set<std::pair<std::int64_t, const Node*>> nodes_behind(
      const std::vector<Handle>& outputs) {
    std::set<std::pair<std::int64_t, const Node*>> found;
    std::vector<const Node*> unvisited;
    const auto reach = [&](const std::shared_ptr<Node>& node) {
      if (node && found.emplace(node->depth, node.get()).second) unvisited.push_back(node.get());
    };

    for (const Handle& output : outputs) reach(root_of(output)->node);
    while (!unvisited.empty()) {
      const Node* node = unvisited.back();
      unvisited.pop_back();
      for (const Branch& branch : node->branches) reach(branch.edge.node);
    }
    return found;
  }

  std::set<const void*> useful_;
};

DEVSEL_INLINE std::vector<Handle> requested_gradients(const std::vector<Handle>& outputs,
                                                      const std::vector<Handle>& grads,
                                                      const std::vector<Handle>& inputs,
                                                      bool retain_graph) {
  const NarrowedRequest request{outputs, inputs};
  BackwardPass pass{retain_graph, &request};
  for (std::size_t i = 0; i < outputs.size(); ++i)
    pass.start(outputs[i], starting_gradient("grad", outputs[i], grads[i]));

  auto& sums = pass.run();
  std::vector<Handle> results;
  results.reserve(inputs.size());
  for (const Handle& input : inputs) {
    Handle total = sums[input].take();
    if (total != nullptr) sums[input].add(total);  // For an input that is listed again.
    results.push_back(total == nullptr ? nullptr : duplicate("grad", *total));
  }
  return results;
}

}  // namespace devsel::detail
