#pragma once

#include <devsel/ops/arithmetic/arithmetic.hpp>

namespace devsel {
namespace detail::elementwise {

template <Number T>
Tensor<T> pow(Operand<T> base, Operand<T> exponent);

}  // namespace detail::elementwise

template <Number T>
Tensor<T> square(const Tensor<T>& x) {
  return x * x;
}

template <FloatingPoint T>
Tensor<T> reciprocal(const Tensor<T>& x) {
  return 1 / x;
}

/// Integers wrap around on overflow.
template <class A, class B, Number T = detail::ElementOf<A, B>>
  requires detail::Operands<A, B>
Tensor<T> pow(const A& base, const B& exponent) {
  if constexpr (!detail::is_tensor<B>) {
    if (exponent == 2) return square(base);  // Exact, common, and many times as fast.
  }
  return detail::elementwise::pow(detail::operand<T>("pow", base),
                                  detail::operand<T>("pow", exponent));
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/math/power-inl.hpp>
#endif
