#pragma once

#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/loss/operands.hpp>
#include <devsel/ops/loss/reduce_losses.hpp>
#include <devsel/ops/loss/regression.hpp>
#include <devsel/ops/math/unary.hpp>

namespace devsel {
namespace detail {

template <class T>
Tensor<T> prediction_error(const char* op, const Tensor<T>& input, const Tensor<T>& target) {
  check_loss_target(op, input, target);
  return input - target;
}

template <class T>
Tensor<T> huber_losses(const char* op, const Tensor<T>& error, HuberCurve curve) {
  Tensor<T> losses = apply<T>(op, curve, error);
  if (!needs_gradient(error)) return losses;

  record(op, losses, wrt(error, [op, curve, x = Saved{error}](const Tensor<T>& grad) {
           return apply<T>(op, HuberCurveGradient{curve}, grad, *x);
         }));
  return losses;
}

}  // namespace detail

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> mse_loss(const Tensor<T>& input, const Tensor<U>& target, LossOptions options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(mse_loss<float>, input, target, options);
  } else {
    const Tensor<T> error = detail::prediction_error("mse_loss", input, target);
    return detail::reduce_losses("mse_loss", error * error, options.reduction);
  }
}

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> l1_loss(const Tensor<T>& input, const Tensor<U>& target, LossOptions options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(l1_loss<float>, input, target, options);
  } else {
    const Tensor<T> error = detail::prediction_error("l1_loss", input, target);
    return detail::reduce_losses("l1_loss", abs(error), options.reduction);
  }
}

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> huber_loss(const Tensor<T>& input, const Tensor<U>& target, HuberOptions options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(huber_loss<float>, input, target, options);
  } else {
    constexpr const char* op = "huber_loss";
    detail::check_positive_option(op, "delta", options.delta);
    detail::check_finite(op, "delta", options.delta);

    const Tensor<T> error = detail::prediction_error(op, input, target);
    const Tensor<T> losses = detail::huber_losses(op, error, {options.delta, 1});
    return detail::reduce_losses(op, losses, options.reduction);
  }
}

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> smooth_l1_loss(const Tensor<T>& input, const Tensor<U>& target, SmoothL1Options options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(smooth_l1_loss<float>, input, target, options);
  } else {
    constexpr const char* op = "smooth_l1_loss";
    const double beta = options.beta;
    detail::check_finite_not_negative(op, "beta", beta);

    const Tensor<T> error = detail::prediction_error(op, input, target);
    const Tensor<T> losses =
        static_cast<T>(beta) == 0 ? abs(error) : detail::huber_losses(op, error, {beta, beta});
    return detail::reduce_losses(op, losses, options.reduction);
  }
}

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> kl_div(const Tensor<T>& input, const Tensor<U>& target, KLDivOptions options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(kl_div<float>, input, target, options);
  } else {
    constexpr const char* op = "kl_div";
    detail::check_same_device(op, input.device(), target.device());
    detail::common_loss_shape(op, input.shape(), target.shape());

    // Infinities are replaced before they are multiplied, or the gradients would be NaN.
    const Tensor<T> probability = options.log_target ? exp(target) : target;
    const Tensor<bool> is_absent = probability == 0;
    const Tensor<T> logarithm = options.log_target ? target : log(where(is_absent, 1, target));
    const Tensor<T> losses = probability * where(is_absent, 0, logarithm - input);

    if (options.reduction != Reduction::batchmean) {
      return detail::reduce_losses(op, losses, options.reduction);
    }
    return sum(losses) / detail::length_along(input.shape(), 0);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(mse_loss);
DEVSEL_INSTANTIATE_FOR_FLOATS(l1_loss);
DEVSEL_INSTANTIATE_FOR_FLOATS(huber_loss);
DEVSEL_INSTANTIATE_FOR_FLOATS(smooth_l1_loss);
DEVSEL_INSTANTIATE_FOR_FLOATS(kl_div);

}  // namespace devsel
