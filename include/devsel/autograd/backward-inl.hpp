#pragma once

#include <mutex>
#include <utility>

#include <devsel/autograd/backward.hpp>
#include <devsel/autograd/pass.hpp>
#include <devsel/runtime/fork.hpp>

namespace devsel::detail {

DEVSEL_INLINE Handle starting_gradient(const char* op, const Handle& tensor, Handle grad) {
  if (!requires_grad(tensor)) {
    fail<Error>(
        "{}: this tensor does not require grad, as it was made inside a NoGrad scope "
        "or from tensors that do not",
        op);
  }

  if (grad == nullptr) {
    if (tensor->layout.numel() != 1) {
      fail<ShapeError>(
          "{}: a tensor of shape {} needs a gradient argument; or reduce it to "
          "one value first",
          op, tensor->shape());
    }
    grad = allocate(op, tensor->shape(), tensor->dtype, tensor->device());
    fill_with_float(op, *grad, 1);
  } else if (grad->shape() != tensor->shape() || grad->dtype != tensor->dtype) {
    fail<ShapeError>("{}: the gradient is {} {}, but the tensor is {} {}", op, grad->dtype,
                     grad->shape(), tensor->dtype, tensor->shape());
  }
  return grad;
}

DEVSEL_INLINE void backward(const Handle& tensor, Handle grad, bool retain_graph) {
  BackwardPass pass{retain_graph};
  pass.start(tensor, starting_gradient("backward", tensor, std::move(grad)));
  auto& sums = pass.run();

  // Left until last, so that a pass that fails changes no gradient.
  const std::lock_guard lock{fork_safe_mutex<leaf_gradients_mutex>()};
  for (auto& [owner, sum] : sums) {
    if (!requires_grad(owner)) continue;

    Handle total = gradient_on(owner->device(), sum.take());
    if (owner->grad == nullptr && !is_exclusive(total)) total = duplicate("backward", *total);
    accumulate(owner->grad, std::move(total), true);
  }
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
  if (required && !is_floating_point(tensor->dtype)) {
    fail<Error>("requires_grad_: only floating-point tensors  have gradients, not {}",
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
