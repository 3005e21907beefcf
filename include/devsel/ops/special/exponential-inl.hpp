#pragma once

#include <numbers>
#include <optional>

#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/special/exponential.hpp>
#include <devsel/ops/special/kernel.hpp>
#include <devsel/ops/special/slope.hpp>

namespace devsel {
namespace detail::elementwise {

/// exp(own) / (exp(own) + exp(other)). Equal infinities have equal shares.
template <class T>
Tensor<T> exponential_share(const Tensor<T>& own, const Tensor<T>& other) {
  return sigmoid(where<T>(own == other, T{0}, own - other));
}

template <FloatingPoint T>
Tensor<T> logaddexp(Operand<T> a, Operand<T> b) {
  const auto for_b = [](const Tensor<T>& x, const Tensor<T>& y) { return exponential_share(y, x); };
  Tensor<T> out = apply<T>("logaddexp", LogAddExp{}, a, b);
  record_slopes<T>("logaddexp", out, a, b, exponential_share<T>, for_b);
  return out;
}

template <FloatingPoint T>
Tensor<T> xlogy(Operand<T> x, Operand<T> y) {
  const auto for_x = [](const Tensor<T>& a, const Tensor<T>& b) {
    return where<T>((a == 0) & (b <= 0), T{0}, log(b));
  };
  const auto for_y = [](const Tensor<T>& a, const Tensor<T>& b) {
    return where<T>((a == 0) & (b == 0), T{0}, a / b);
  };
  Tensor<T> out = apply<T>("xlogy", XLogY{}, x, y);
  record_slopes<T>("xlogy", out, x, y, for_x, for_y);
  return out;
}

DEVSEL_INSTANTIATE_FOR_FLOATS(logaddexp);
DEVSEL_INSTANTIATE_FOR_FLOATS(xlogy);

}  // namespace detail::elementwise

template <FloatingPoint T>
Tensor<T> expm1(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return exp(at); };
  return detail::with_slope<T>("expm1", detail::Expm1{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> exp2(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return exp2(at) * std::numbers::ln2; };
  return detail::with_slope<T>("exp2", detail::Exp2{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> log2(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return std::numbers::log2e / at; };
  return detail::with_slope<T>("log2", detail::Log2{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> log10(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return std::numbers::log10e / at; };
  return detail::with_slope<T>("log10", detail::Log10{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> erfc(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) {
    return exp(-at * at) * (-2 * std::numbers::inv_sqrtpi);
  };
  return detail::with_slope<T>("erfc", detail::Erfc{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> logit(const Tensor<T>& x, std::optional<double> eps) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(logit<float>, x, eps);
  } else {
    if (eps) {
      detail::check_fraction("logit", "eps", *eps);
      const auto low = static_cast<T>(*eps);
      return logit(where(x < low, low, where(x > 1 - low, 1 - low, x)));
    }

    const auto slope = [](const Tensor<T>& at) {
      return where((at < 0) | (at > 1), detail::math::quiet_nan<T>, 1 / (at * (1 - at)));
    };
    const Tensor<T> values = x.detach();
    Tensor<T> out = log(values / (1 - values));
    detail::record_slope<T>("logit", out, x, slope);
    return out;
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(expm1);
DEVSEL_INSTANTIATE_FOR_FLOATS(exp2);
DEVSEL_INSTANTIATE_FOR_FLOATS(log2);
DEVSEL_INSTANTIATE_FOR_FLOATS(log10);
DEVSEL_INSTANTIATE_FOR_FLOATS(erfc);
DEVSEL_INSTANTIATE_FOR_FLOATS(logit);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/special/cuda.cuh>
#endif
