#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/kernel.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/comparison/finite.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/math/function.hpp>
#include <devsel/ops/rounding/kernel.hpp>
#include <devsel/ops/rounding/rounding.hpp>

namespace devsel::detail {
namespace elementwise {

template <Number T>
Tensor<T> rounded_quotient(Operand<T> a, Operand<T> b, RoundingMode mode) {
  Tensor<T> out = mode == RoundingMode::floor ? apply<T>("div", FloorDivide{}, a, b)
                                              : apply<T>("div", TruncDivide{}, a, b);
  if constexpr (FloatingPoint<T>) record_zero_gradient("div", out, a.input(), b.input());
  return out;
}

template <Number T>
Tensor<T> fmod(Operand<T> a, Operand<T> b) {
  Tensor<T> out = apply<T>("fmod", Fmod{}, a, b);

  if constexpr (FloatingPoint<T>) {
    if (!needs_gradient(a, b)) return out;
    const auto for_b = [a = SavedOperand{a}, b = SavedOperand{b}](const Tensor<T>& grad) {
      return -grad * rounded_quotient<T>(*a, *b, RoundingMode::trunc);
    };
    record("fmod", out, wrt(a.input(), [](const Tensor<T>& grad) { return grad; }),
           wrt(b.input(), for_b));
  }
  return out;
}

DEVSEL_INSTANTIATE_FOR_NUMBERS(rounded_quotient);
DEVSEL_INSTANTIATE_FOR_NUMBERS(fmod);

}  // namespace elementwise

template <FloatingPoint T>
Tensor<T> round_to_decimals(const Tensor<T>& x, std::int64_t decimals) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(round_to_decimals<float>, x, decimals);
  } else {
    const double power = math::pow(10.0, math::abs(static_cast<double>(decimals)));
    const T scale = power > math::highest<T> ? math::infinity<T> : static_cast<T>(power);
    const Tensor<T> values = x.detach();

    const Tensor<T> whole = round(decimals >= 0 ? values * scale : values / scale);
    const Tensor<T> rounded =
        decimals >= 0 ? whole / scale : where(whole == 0, whole, whole * scale);

    // A value that overflows when it is scaled has no digits at that place.
    Tensor<T> out = where(isfinite(whole), rounded, values);
    record_zero_gradient("round", out, x);
    return out;
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(round_to_decimals);

}  // namespace devsel::detail

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/rounding/cuda.cuh>
#endif
