#pragma once

#include <algorithm>

#include <devsel/autograd/in_place.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/normalization/normalization.hpp>
#include <devsel/ops/normalization/normalize.hpp>
#include <devsel/ops/reduction/reduction.hpp>

namespace devsel {
namespace detail {

/// Checks an operand's shape, and that it is on the device of `x`, unless it is undefined.
template <class T>
void check_optional_operand(const char* op, const char* name, const Tensor<T>& operand,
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
  if (needs_gradient(mean, variance)) {
    throw Error("batch_norm: running_mean and running_var have no gradient; detach() them");
  }
  check_optional_operand("batch_norm", "running_mean", mean, {x.size(1)}, x);
  check_optional_operand("batch_norm", "running_var", variance, {x.size(1)}, x);

  if (!mean.defined() || !training) return;
  check_writable("batch_norm", handle_of(mean));
  check_writable("batch_norm", handle_of(variance));
}

/// `for_bias` may return any shape that the bias broadcasts to, since the backward pass sums the
/// rest.
template <class Weights, class T, class BiasRule>
void record_normalization(const char* op, const Tensor<T>& out,
                          const Normalization<Weights, T>& kept, const Tensor<T>& x,
                          const Tensor<T>& weight, const Tensor<T>& bias, BiasRule for_bias) {
  if (!needs_gradient(x, weight, bias)) return;
  const auto for_x = [kept](const Tensor<T>& grad) { return kept.input_gradient(grad); };
  const auto for_weight = [kept](const Tensor<T>& grad) { return kept.weight_gradient(grad); };
  record(op, out, wrt(x, for_x), wrt(weight, for_weight), wrt(bias, for_bias));
}

}  // namespace detail

template <class T, class Mean, class Var, class Weight, class Bias>
  requires detail::SameType<T, Mean, Var, Weight, Bias> && FloatingPoint<T>
Tensor<T> batch_norm(const Tensor<T>& x, const Tensor<Mean>& running_mean,
                     const Tensor<Var>& running_var, const Tensor<Weight>& weight,
                     const Tensor<Bias>& bias, bool training, double momentum, double eps) {
  constexpr const char* op = "batch_norm";
  detail::check_finite_not_negative(op, "eps", eps);
  detail::check_fraction(op, "momentum", momentum);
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
  detail::check_optional_operand(op, "weight", weight, {channels.count}, x);
  detail::check_optional_operand(op, "bias", bias, {channels.count}, x);
  detail::check_running_moments(x, running_mean, running_var, training);

  if (training && running_mean.defined() && detail::RuleInterceptor::in_replay()) {
    return batch_norm(x, Tensor<T>{}, Tensor<T>{}, weight, bias, true, momentum, eps);
  }

  const detail::RunningMoments<T> running{detail::as_contiguous(op, running_mean),
                                          detail::as_contiguous(op, running_var), training,
                                          momentum};
  detail::Normalization<detail::WeightPerGroup, T> normalization{op, x, channels, weight};
  Tensor<T> out = normalization.forward(bias, eps, running);

  if (training && running_mean.defined()) {
    // This copies nothing if they were contiguous, but it always bumps their version counters.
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

template <class T, class Weight, class Bias>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> layer_norm(const Tensor<T>& x, const Shape& normalized_shape,
                     const Tensor<Weight>& weight, const Tensor<Bias>& bias, double eps) {
  constexpr const char* op = "layer_norm";
  detail::check_finite_not_negative(op, "eps", eps);
  const Shape shape = x.shape();
  const int leading = shape.dim() - normalized_shape.dim();
  if (normalized_shape.empty()) throw ShapeError("layer_norm: normalized_shape is empty");
  if (leading < 0 || !std::equal(shape.begin() + leading, shape.end(), normalized_shape.begin())) {
    detail::fail<ShapeError>("{}: an input of shape {} does not end in normalized_shape {}", op,
                             shape, normalized_shape);
  }
  detail::check_optional_operand(op, "weight", weight, normalized_shape, x);
  detail::check_optional_operand(op, "bias", bias, normalized_shape, x);

  const detail::GroupLayout rows{1, shape.product(0, leading), normalized_shape.numel()};
  detail::Normalization<detail::WeightPerColumn, T> normalization{op, x, rows, weight};
  Tensor<T> out = normalization.forward(bias, eps, {});

  const auto for_bias = [](const Tensor<T>& grad) { return grad; };
  detail::record_normalization(op, out, normalization, x, weight, bias, for_bias);
  return out;
}

DEVSEL_INSTANTIATE_FOR_FLOATS(batch_norm);
DEVSEL_INSTANTIATE_FOR_FLOATS(layer_norm);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/normalization/cuda.cuh>
#endif
