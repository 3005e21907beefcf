#pragma once

#include <concepts>

#include <devsel/kernels/arithmetic.hpp>
#include <devsel/kernels/comparison.hpp>
#include <devsel/ops/operands.hpp>

// Comparisons, which give masks, and the logic that combines masks.

namespace devsel {

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator==(const A& a, const B& b) {
  return detail::apply<detail::ElementOf<A, B>>("eq", detail::Equal{}, a, b);
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator!=(const A& a, const B& b) {
  return detail::apply<detail::ElementOf<A, B>>("ne", detail::NotEqual{}, a, b);
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator<(const A& a, const B& b) {
  return detail::apply<detail::ElementOf<A, B>>("lt", detail::Less{}, a, b);
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator<=(const A& a, const B& b) {
  return detail::apply<detail::ElementOf<A, B>>("le", detail::LessOrEqual{}, a, b);
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator>(const A& a, const B& b) {
  return detail::apply<detail::ElementOf<A, B>>("gt", detail::Less{}, b, a);
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator>=(const A& a, const B& b) {
  return detail::apply<detail::ElementOf<A, B>>("ge", detail::LessOrEqual{}, b, a);
}

template <detail::MaskType T, detail::MaskType U>
Tensor<T> operator&(const Tensor<T>& a, const Tensor<U>& b) {
  return detail::apply<T>("logical_and", detail::Minimum{}, a, b);
}

template <detail::MaskType T, detail::MaskType U>
Tensor<T> operator|(const Tensor<T>& a, const Tensor<U>& b) {
  return detail::apply<T>("logical_or", detail::Maximum{}, a, b);
}

template <detail::MaskType T, detail::MaskType U>
Tensor<T> operator^(const Tensor<T>& a, const Tensor<U>& b) {
  return detail::apply<T>("logical_xor", detail::NotEqual{}, a, b);
}

template <std::same_as<bool> T>
Tensor<T> operator!(const Tensor<T>& x) {
  return detail::apply<T>("logical_not", detail::Equal{}, x, false);
}

template <std::same_as<bool> T>
Tensor<T> operator~(const Tensor<T>& x) {
  return !x;
}

template <Element T>
Tensor<bool> isnan(const Tensor<T>& x) {
  return detail::apply<T>("isnan", detail::NotEqual{}, x, x);
}

/// Where |a - b| <= atol + rtol * |b|.
template <class T, class U = T>
  requires detail::SameType<T, U> && std::floating_point<T>
Tensor<bool> isclose(const Tensor<T>& a, const Tensor<U>& b, double rtol = 1e-5, double atol = 1e-8,
                     bool equal_nan = false) {
  return detail::apply<T>("isclose", detail::IsClose{rtol, atol, equal_nan}, a, b);
}

}  // namespace devsel
