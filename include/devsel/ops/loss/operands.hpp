#pragma once

// The targets, weights and options that several losses take.

#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/loss/kernel.hpp>
#include <devsel/ops/loss/options.hpp>

namespace devsel::detail {

inline void check_positive_option(const char* op, const char* option, double value) {
  if (value > 0) return;
  fail<Error>("{}: {} must be above 0, but it is {}", op, option, value);
}

/// The shapes must be equal: broadcasting [N, 1] against [N] is a common mistake that silently
/// trains a useless model.
template <class T>
void check_loss_target(const char* op, const Tensor<T>& input, const Tensor<T>& target) {
  check_same_device(op, input.device(), target.device());
  if (input.shape() == target.shape()) return;
  fail<ShapeError>("{}: the target has shape {}, but the input has shape {}", op, target.shape(),
                   input.shape());
}

/// The shape that two operands of a loss broadcast to.
inline Shape common_loss_shape(const char* op, const Shape& a, const Shape& b) {
  if (const auto shape = broadcast(a, b)) return *shape;
  fail<ShapeError>("{}: shapes {} and {} do not broadcast", op, a, b);
}

/// Weights that broadcast to `input`, or an undefined tensor.
template <class T>
Tensor<T> element_weights(const char* op, const char* option, const AnyTensor& weight,
                          const Tensor<T>& input) {
  if (!weight.defined()) return {};

  if (broadcast(weight.shape(), input.shape()) != input.shape()) {
    fail<ShapeError>("{}: {} has shape {}, which does not broadcast to the input's shape {}", op,
                     option, weight.shape(), input.shape());
  }
  return weights_as<T>(op, weight);
}

/// weight * losses, which is 0 wherever the weight is. An undefined weight stands for 1.
template <class T>
Tensor<T> weighted_losses(const char* op, const Tensor<T>& weight, const Tensor<T>& losses) {
  if (!weight.defined()) return losses;
  Tensor<T> out = apply<T>(op, WeightedTerm{}, weight, losses);
  if (!needs_gradient(weight, losses)) return out;

  const Saved w{weight};
  const auto for_weight = [op, w, x = Saved{losses}](const Tensor<T>& grad) {
    return apply<T>(op, WeightedTermGradient{}, grad, *w, *x);
  };
  const auto for_losses = [op, w](const Tensor<T>& grad) {
    return apply<T>(op, WeightedTerm{}, *w, grad);
  };
  record(op, out, wrt(weight, for_weight), wrt(losses, for_losses));
  return out;
}

}  // namespace devsel::detail
