#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <devsel/ops/normalize.hpp>
#include <devsel/ops/reduction.hpp>
#include <devsel/tensor/in_place.hpp>

namespace devsel {
namespace detail {

/// For an operand that may be undefined.
template <class T>
void check_beside_input(const char* op, const char* name, const Tensor<T>& operand,
                        const Shape& expected, const Tensor<T>& x) {
  if (!operand.defined()) return;
  check_same_device(op, x.device(), operand.device());
  if (operand.shape() == expected) return;
  fail<ShapeError>("{}: {} has shape {}, but an input of shape {} needs {}", op, name,
                   operand.shape(), x.shape(), expected);
}

template <class T>
void check_running_moments(const Tensor<T>& x, const Tensor<T>& mean, const Tensor<T>& variance,
                           bool training) {
  if (mean.defined() != variance.defined()) {
    throw Error("batch_norm: give both running_mean and running_var, or neither");
  }
  if (!mean.defined() && !training) {
    throw Error("batch_norm: running_mean and running_var are needed unless training");
  }
  if (records(mean, variance)) {
    throw Error("batch_norm: running_mean and running_var have no gradient; detach() them");
  }
  check_beside_input("batch_norm", "running_mean", mean, {x.size(1)}, x);
  check_beside_input("batch_norm", "running_var", variance, {x.size(1)}, x);

  if (!mean.defined() || !training) return;
  check_writable("batch_norm", handle_of(mean));
  check_writable("batch_norm", handle_of(variance));
}

/// `for_bias` need only sum what broadcasting to the bias's shape cannot.
template <class Weights, class T, class BiasRule>
void record_normalization(const char* op, const Tensor<T>& out,
                          const Normalization<Weights, T>& kept, const Tensor<T>& x,
                          const Tensor<T>& weight, const Tensor<T>& bias, BiasRule for_bias) {
  if (!records(x, weight, bias)) return;
  const auto for_x = [kept](const Tensor<T>& grad) { return kept.input_gradient(grad); };
  const auto for_weight = [kept](const Tensor<T>& grad) { return kept.weight_gradient(grad); };
  record(op, out, wrt(x, for_x), wrt(weight, for_weight), wrt(bias, for_bias));
}

}  // namespace detail

/// Standardises each channel of `x`, [N, C, ...], then scales and shifts it. In training it uses
/// the batch's own statistics, and moves the running ones, if defined, towards them in place.
template <class T, class Mean = T, class Var = T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Mean, Var, Weight, Bias> && std::floating_point<T>
Tensor<T> batch_norm(const Tensor<T>& x, const Tensor<Mean>& running_mean,
                     const Tensor<Var>& running_var, const Tensor<Weight>& weight = {},
                     const Tensor<Bias>& bias = {}, bool training = false, double momentum = 0.1,
                     double eps = 1e-5) {
  constexpr const char* op = "batch_norm";
  if (x.dim() < 2) {
    detail::fail<ShapeError>("{}: expected an input of shape [N, C, ...], but got {}", op,
                             x.shape());
  }
  const detail::GroupLayout channels{x.size(0), x.size(1), x.shape().product(2, x.dim())};
  if (training && channels.length() == 1) {
    detail::fail<ShapeError>(
        "{}: training needs more than one value for each channel, but the input has shape {}", op,
        x.shape());
  }
  detail::check_beside_input(op, "weight", weight, {channels.count}, x);
  detail::check_beside_input(op, "bias", bias, {channels.count}, x);
  detail::check_running_moments(x, running_mean, running_var, training);

  const detail::RunningMoments<T> running{detail::packed(op, running_mean),
                                          detail::packed(op, running_var), training, momentum};
  detail::Normalization<detail::WeightPerGroup, T> normalization{op, x, channels, weight};
  Tensor<T> out = normalization.forward(bias, eps, running);

  if (training && running_mean.defined()) {
    // This moves nothing if they were contiguous, but it always marks them as changed.
    running_mean.copy_(running.means);
    running_var.copy_(running.variances);
  }

  const auto for_bias = [channels](const Tensor<T>& grad) {
    const Tensor<T> runs = grad.reshape({channels.outer, channels.count, channels.inner});
    return channels.inner == 1 ? runs.squeeze(2) : sum(runs, 2);
  };
  detail::record_normalization(op, out, normalization, x, weight, bias, for_bias);
  return out;
}

/// Standardises `x` over its last dimensions, which must be `normalized_shape`, then scales and
/// shifts each element.
template <class T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Weight, Bias> && std::floating_point<T>
Tensor<T> layer_norm(const Tensor<T>& x, const Shape& normalized_shape,
                     const Tensor<Weight>& weight = {}, const Tensor<Bias>& bias = {},
                     double eps = 1e-5) {
  constexpr const char* op = "layer_norm";
  const Shape shape = x.shape();
  const int leading = shape.dim() - normalized_shape.dim();
  if (normalized_shape.empty()) throw ShapeError("layer_norm: normalized_shape is empty");
  if (leading < 0 || !std::equal(shape.begin() + leading, shape.end(), normalized_shape.begin())) {
    detail::fail<ShapeError>("{}: an input of shape {} does not end in normalized_shape {}", op,
                             shape, normalized_shape);
  }
  detail::check_beside_input(op, "weight", weight, normalized_shape, x);
  detail::check_beside_input(op, "bias", bias, normalized_shape, x);

  const detail::GroupLayout rows{1, shape.product(0, leading), normalized_shape.numel()};
  detail::Normalization<detail::WeightPerColumn, T> normalization{op, x, rows, weight};
  Tensor<T> out = normalization.forward(bias, eps, {});

  const auto for_bias = [](const Tensor<T>& grad) { return grad; };
  detail::record_normalization(op, out, normalization, x, weight, bias, for_bias);
  return out;
}

}  // namespace devsel
