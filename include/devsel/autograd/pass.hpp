#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <devsel/autograd/grad_mode.hpp>
#include <devsel/autograd/gradient_sum.hpp>
#include <devsel/autograd/graph.hpp>
#include <devsel/core/format.hpp>
#include <devsel/tensor/untyped/reduce.hpp>

namespace devsel::detail {

/// One run of reverse-mode differentiation. It does not recurse, so a graph may be of any depth.
class BackwardPass {
 public:
  /// Narrows a pass to the gradients of some tensors.
  struct Request {
    Retained tensors;
    bool (*is_useful)(const Request& self, const void* target);
  };

  explicit BackwardPass(bool retain_graph, const Request* request = nullptr)
      : retain_graph_{retain_graph}, request_{request} {}

  /// Adds a starting point.
  void start(const Handle& tensor, Handle grad) {
    deliver("backward", edge_to(tensor), std::move(grad));
  }

  /// Returns the gradients of the requested tensors. With no request, those are the leaves and the
  /// tensors that asked for retain_grad.
  std::map<Handle, GradientSum>& run() {
    // Deepest first, so that each node has received all its gradients before it runs.
    while (!waiting_.empty()) {
      Waiting next = std::move(waiting_.begin()->second);
      waiting_.erase(waiting_.begin());
      arrival_.erase(next.node.get());

      for (GradientSum& sum : next.sums) grads_.push_back(sum.take());
      follow(*next.node);
      grads_.clear();
    }
    return kept_;
  }

 private:
  /// The order in which nodes run: deepest first, then by when their first gradient arrived. It is
  /// the same on every run, so the sums are deterministic.
  using Rank = std::pair<std::int64_t, std::int64_t>;

  struct Waiting {
    std::shared_ptr<Node> node;
    std::vector<GradientSum> sums;  ///< One for each output.
  };

  bool is_useful(const Edge& edge) const {
    return edge.target() != nullptr &&
           (request_ == nullptr || request_->is_useful(*request_, edge.target()));
  }

  void follow(Node& node) {
    const AutocastScope as_in_forward{node.autocast};
    results_.resize(node.branches.size());
    bool has_run = false;
    for (std::size_t i = 0; i < results_.size(); ++i) {
      const Edge& edge = node.branches[i].edge;
      if (!is_useful(edge)) continue;

      const std::size_t owner = node.is_joint ? 0 : i;
      if (!node.is_joint || !has_run) apply(node.op, node.branches[owner].rule, &results_[owner]);
      has_run = true;
      if (results_[i] != nullptr) deliver(node.op, edge, std::move(results_[i]));
    }
    results_.clear();
  }

  void apply(const char* op, Rule& rule, Handle* results) {
    if (rule.is_released()) {
      fail<Error>(
          "backward: the tensors that {} saved were freed by an earlier backward; pass "
          "retain_graph = true to that one, or run forward again",
          op);
    }

    try {
      rule(grads_.data(), results);
    } catch (const ChangedInPlace& error) {
      fail<Error>("backward of {}: {}", op, error.what());
    }
    if (!retain_graph_) rule.release();
  }

  void deliver(const char* op, const Edge& edge, Handle grad) {
    if (broadcast(edge.shape, grad->shape()) != grad->shape()) {
      fail<ShapeError>("backward of {}: the gradient has shape {}, but its input has shape {}", op,
                       grad->shape(), edge.shape);
    }

    const ViewUse* use = edge.through.get();
    grad = sum_to_shape(grad, use ? ViewGeometry{use->base, use->view}.view.shape : edge.shape);
    grad = gradient_on(edge.device, std::move(grad));

    const Retained& retained = edge.node ? edge.node->retained : edge.leaf->retained;
    for (const auto& watcher : request_ != nullptr ? request_->tensors : retained) {
      keep_if_on_the_way(watcher.lock(), edge, grad);
    }
    if (edge.leaf && request_ != nullptr) return;

    GradientSum& sum = edge.node ? sum_for(edge) : kept_[edge.leaf];
    if (use == nullptr) return sum.add(std::move(grad));
    sum.add({use->base, use->view}, std::move(grad));
  }

  /// Adds `grad` to the gradient of `tensor` if the edge stands for a use of it, or of a view of
  /// it.
  DEVSEL_COLD void keep_if_on_the_way(const Handle& tensor, const Edge& edge, const Handle& grad) {
    if (tensor == nullptr) return;
    const Handle& root = root_of(tensor);
    if (edge.leaf ? root != edge.leaf : root->node != edge.node || root->output != edge.output)
      return;

    const ViewUse* use = edge.through.get();
    if (use == nullptr) return root == tensor ? kept_[tensor].add(grad) : void();

    const Lineage* step = use->lineage.get();
    while (step != nullptr && step != tensor->lineage.get()) step = step->parent.get();
    if (root == tensor || step != nullptr) kept_[tensor].add({tensor->layout, use->view}, grad);
  }

  GradientSum& sum_for(const Edge& edge) {
    const std::int64_t arrival = arrival_.try_emplace(edge.node.get(), ++arrivals_).first->second;
    Waiting& entry = waiting_[Rank{-edge.node->depth, arrival}];
    if (entry.node == nullptr) {
      entry = {edge.node, std::vector<GradientSum>(static_cast<std::size_t>(edge.node->outputs))};
    }
    return entry.sums[static_cast<std::size_t>(edge.output)];
  }

  NoGrad no_grad_;
  bool retain_graph_;
  const Request* request_;
  std::int64_t arrivals_ = 0;
  std::map<const Node*, std::int64_t> arrival_;
  std::map<Rank, Waiting> waiting_;
  std::map<Handle, GradientSum> kept_;

  // Of the node that is running. They are members so that their memory is reused.
  std::vector<Handle> grads_;
  std::vector<Handle> results_;
};

}  // namespace devsel::detail
