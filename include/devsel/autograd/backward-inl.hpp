#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include <devsel/autograd/backward.hpp>
#include <devsel/autograd/view_gradient.hpp>
#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/core/format.hpp>
#include <devsel/runtime/fork.hpp>
#include <devsel/tensor/untyped/elementwise.hpp>
#include <devsel/tensor/untyped/reduce.hpp>

namespace devsel::detail {

/// Whether nothing else refers to this gradient, so that it can be kept or added to without a copy.
inline bool is_exclusive(const Handle& grad) {
  return grad.use_count() == 1 && grad->storage.use_count() == 1 && grad->layout.is_contiguous() &&
         grad->nbytes() == grad->storage->bytes() &&
         grad->storage->ownership() == Ownership::owned && !requires_grad(grad);
}

/// total += term, where `in_place` says whether the old total may be overwritten.
inline void accumulate(Handle& total, Handle term, bool in_place) {
  if (total == nullptr) {
    total = std::move(term);
    return;
  }
  Handle sum = in_place ? total : allocate("add", total->shape(), total->dtype, total->device());
  visit_dtype<FloatTypes>(total->dtype, [&]<class T>() {
    map_into("add", *sum, Add{}, Input<T>{total.get()}, Input<T>{term.get()});
  });
  sum->storage->bump_version();
  total = std::move(sum);
}

/// One run of reverse-mode differentiation. It does not recurse, so a graph may be of any depth.
class BackwardPass {
 public:
  explicit BackwardPass(bool retain_graph) : retain_graph_{retain_graph} {}

  void run(const Edge& start, Handle grad) {
    const NoGrad no_grad;
    deliver("backward", start, std::move(grad));

    // Deepest first, so that each node has received all its gradients before it runs.
    while (!waiting_.empty()) {
      const auto [node, total] = std::move(waiting_.begin()->second);
      waiting_.erase(waiting_.begin());
      arrival_.erase(node.get());
      for (Branch& branch : node->branches) follow(node->op, branch, total);
    }
    store_in_leaves();
  }

 private:
  /// The order in which nodes run: deepest first, then by when their first gradient arrived. It is
  /// the same on every run, so the sums are deterministic.
  using Rank = std::pair<std::int64_t, std::int64_t>;

  void follow(const char* op, Branch& branch, const Handle& grad) {
    if (branch.rule.is_released()) {
      fail<Error>(
          "backward: the tensors that {} saved were freed by an earlier backward; pass "
          "retain_graph = true to that one, or run forward again",
          op);
    }
    try {
      deliver(op, branch.edge, branch.rule(grad));
    } catch (const ChangedInPlace& error) {
      fail<Error>("backward of {}: {}", op, error.what());
    }
    if (!retain_graph_) branch.rule.release();
  }

  void deliver(const char* op, const Edge& edge, Handle grad) {
    if (broadcast(edge.shape, grad->shape()) != grad->shape()) {
      fail<ShapeError>("backward of {}: the gradient has shape {}, but its input has shape {}", op,
                       grad->shape(), edge.shape);
    }
    grad = on_device(sum_to_shape(grad, edge.shape), edge.device);

    Handle& total = edge.leaf ? leaves_[edge.leaf] : total_for(edge.node);
    accumulate(total, std::move(grad), total != nullptr && is_exclusive(total));
  }

  Handle& total_for(const std::shared_ptr<Node>& node) {
    const std::int64_t arrival = arrival_.try_emplace(node.get(), ++arrivals_).first->second;
    auto& [owner, total] = waiting_[Rank{-node->depth, arrival}];
    owner = node;
    return total;
  }

  static Handle on_device(Handle&& grad, Device device) {
    return grad->device() == device ? std::move(grad)
                                    : copy_to_device("backward", grad, device, CopyMode::blocking);
  }

  // Left until last, so that a pass that fails changes no gradient.
  void store_in_leaves() {
    const std::lock_guard lock{fork_safe_mutex<leaf_gradients_mutex>()};
    for (auto& [leaf, total] : leaves_) {
      if (!leaf->is_trainable_leaf) continue;

      Handle grad = on_device(std::move(total), leaf->device());
      if (leaf->grad == nullptr && !is_exclusive(grad)) grad = duplicate("backward", *grad);
      accumulate(leaf->grad, std::move(grad), true);
    }
  }

  bool retain_graph_;
  std::int64_t arrivals_ = 0;
  std::map<const Node*, std::int64_t> arrival_;
  std::map<Rank, std::pair<std::shared_ptr<Node>, Handle>> waiting_;
  std::map<Handle, Handle> leaves_;
};

DEVSEL_INLINE void backward(const Handle& tensor, Handle grad, bool retain_graph) {
  if (!requires_grad(tensor)) {
    throw Error(
        "backward: this tensor does not require grad, as it was made inside a NoGrad scope "
        "or from tensors that do not");
  }
  if (grad == nullptr) {
    if (tensor->layout.numel() != 1) {
      fail<ShapeError>(
          "backward: a tensor of shape {} needs a gradient argument; or reduce it to "
          "one value first",
          tensor->shape());
    }
    grad = allocate("backward", tensor->shape(), tensor->dtype, tensor->device());
    fill_with_float("backward", *grad, 1);
  } else if (grad->shape() != tensor->shape() || grad->dtype != tensor->dtype) {
    fail<ShapeError>("backward: the gradient is {} {}, but the tensor is {} {}", grad->dtype,
                     grad->shape(), tensor->dtype, tensor->shape());
  }
  BackwardPass{retain_graph}.run(edge_to(tensor), std::move(grad));
}

DEVSEL_INLINE void clear_grad(TensorState& leaf, bool set_to_none) {
  if (set_to_none) leaf.grad = nullptr;
  if (leaf.grad == nullptr) return;
  fill_with_float("zero_grad", *leaf.grad, 0);
  leaf.grad->storage->bump_version();
}

DEVSEL_INLINE void set_requires_grad(const Handle& tensor, bool required) {
  if (requires_grad(tensor) && !tensor->is_trainable_leaf) {
    if (required) return;
    throw Error("requires_grad_: only a leaf can be frozen; use detach() on a computed tensor");
  }
  if (required && !is_differentiable(tensor->dtype)) {
    fail<Error>(
        "requires_grad_: only floating-point tensors of 32 or 64 bits have gradients, not {}",
        tensor->dtype);
  }
  if (required && tensor->layout.may_overlap()) {
    throw Error(
        "requires_grad_: an expanded tensor cannot be a leaf, nor can any whose elements overlap; "
        "clone() it first");
  }
  tensor->is_trainable_leaf = required;
  tensor->was_frozen = !required;
  if (required) tensor->base = nullptr;
}

}  // namespace devsel::detail
