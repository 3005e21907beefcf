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

template <Element T>
Tensor<bool> equal(const char* op, Operand<T> a, Operand<T> b) {
  return apply<T>(op, Equal{}, a, b);
}

template <Element T>
Tensor<bool> not_equal(const char* op, Operand<T> a, Operand<T> b) {
  return apply<T>(op, NotEqual{}, a, b);
}

template <Element T>
Tensor<bool> less(const char* op, Operand<T> a, Operand<T> b) {
  return apply<T>(op, Less{}, a, b);
}

template <Element T>
Tensor<bool> less_or_equal(const char* op, Operand<T> a, Operand<T> b) {
  return apply<T>(op, LessOrEqual{}, a, b);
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
