#pragma once

#include <concepts>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/kernel.hpp>

namespace devsel {
namespace detail::elementwise {

/// A scalar is compared as the tensor would hold it, so that `full(0.1) == 0.1` in any type.
template <class Compare, class T>
Tensor<bool> compared(const char* op, Operand<T> a, Operand<T> b) {
  if constexpr (HalfPrecision<T>) {
    a.scalar = static_cast<T>(a.scalar);
    b.scalar = static_cast<T>(b.scalar);
  }
  return apply<T>(op, Compare{}, a, b);
}

template <Element T>
Tensor<bool> equal(const char* op, Operand<T> a, Operand<T> b) {
  return compared<Equal>(op, a, b);
}

template <Element T>
Tensor<bool> not_equal(const char* op, Operand<T> a, Operand<T> b) {
  return compared<NotEqual>(op, a, b);
}

template <Element T>
Tensor<bool> less(const char* op, Operand<T> a, Operand<T> b) {
  return compared<Less>(op, a, b);
}

template <Element T>
Tensor<bool> less_or_equal(const char* op, Operand<T> a, Operand<T> b) {
  return compared<LessOrEqual>(op, a, b);
}

}  // namespace detail::elementwise

template <std::same_as<bool> T>
Tensor<T> operator&(const Tensor<T>& a, const Tensor<T>& b) {
  return detail::apply<T>("logical_and", detail::Minimum{}, a, b);
}

template <std::same_as<bool> T>
Tensor<T> operator|(const Tensor<T>& a, const Tensor<T>& b) {
  return detail::apply<T>("logical_or", detail::Maximum{}, a, b);
}

template <std::same_as<bool> T>
Tensor<T> operator^(const Tensor<T>& a, const Tensor<T>& b) {
  return detail::apply<T>("logical_xor", detail::NotEqual{}, a, b);
}

template <std::same_as<bool> T>
Tensor<T> operator!(const Tensor<T>& x) {
  return detail::apply<T>("logical_not", detail::Equal{}, x, false);
}

template <Element T>
Tensor<bool> isnan(const Tensor<T>& x) {
  return detail::apply<T>("isnan", detail::NotEqual{}, x, x);
}

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<bool> isclose(const Tensor<T>& a, const Tensor<U>& b, double rtol, double atol,
                     bool equal_nan) {
  detail::check_not_negative("isclose", "rtol", rtol);
  detail::check_not_negative("isclose", "atol", atol);
  return detail::apply<T>("isclose", detail::IsClose{rtol, atol, equal_nan}, a, b);
}

namespace detail::elementwise {

DEVSEL_INSTANTIATE_FOR_ELEMENTS(equal);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(not_equal);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(less);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(less_or_equal);

}  // namespace detail::elementwise

DEVSEL_INSTANTIATE(operator& <bool>);
DEVSEL_INSTANTIATE(operator| <bool>);
DEVSEL_INSTANTIATE(operator^ <bool>);
DEVSEL_INSTANTIATE(operator! <bool>);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(isnan);
DEVSEL_INSTANTIATE_FOR_FLOATS(isclose);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/comparison/cuda.cuh>
#endif
