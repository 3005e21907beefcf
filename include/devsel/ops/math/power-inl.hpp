#pragma once

#include <concepts>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/math/function.hpp>
#include <devsel/ops/math/kernel.hpp>
#include <devsel/ops/math/power.hpp>
#include <devsel/ops/math/unary.hpp>

namespace devsel::detail::elementwise {

template <FloatingPoint T>
void record_pow(const Tensor<T>& out, Operand<T> base, Operand<T> exponent) {
  const Saved x{as_tensor(base)};
  const Saved p{as_tensor(exponent)};
  const auto for_base = [x, p](const Tensor<T>& grad) {
    return where<T>(*p == 0, T{0}, grad * *p * pow<T>(*x, *p - 1));
  };
  const auto for_exponent = [x, p](const Tensor<T>& grad) {
    return where<T>((*x == 0) & (*p >= 0), T{0}, grad * pow<T>(*x, *p) * log(*x));
  };
  record("pow", out, wrt(base.input(), for_base), wrt(exponent.input(), for_exponent));
}

template <Number T>
Tensor<T> pow(Operand<T> base, Operand<T> exponent) {
  if constexpr (std::signed_integral<T>) {
    if (exponent.scalar < 0) {
      fail<Error>("pow: an integer tensor cannot take the exponent {}; use .to<float>() first",
                  exponent.scalar);
    }
  }
  Tensor<T> out = apply<T>("pow", Pow{}, base, exponent);

  if constexpr (FloatingPoint<T>) {
    if (needs_gradient(base, exponent)) record_pow(out, base, exponent);
  }
  return out;
}

DEVSEL_INSTANTIATE_FOR_NUMBERS(pow);

}  // namespace devsel::detail::elementwise
