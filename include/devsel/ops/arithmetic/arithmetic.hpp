#pragma once

#include <concepts>
#include <type_traits>

#include <devsel/ops/common/operands.hpp>

// Each operator takes two tensors that broadcast, or a tensor and a scalar. Integers wrap around on
// overflow.

namespace devsel {
namespace detail::elementwise {

template <Element T>
Tensor<T> add(Operand<T> a, Operand<T> b);

template <Number T>
Tensor<T> subtract(Operand<T> a, Operand<T> b);

template <Element T>
Tensor<T> multiply(Operand<T> a, Operand<T> b);

template <FloatingPoint T>
Tensor<T> divide(Operand<T> a, Operand<T> b);

template <Number T>
Tensor<T> floor_divide(Operand<T> a, Operand<T> b);

template <Number T>
Tensor<T> remainder(Operand<T> a, Operand<T> b);

/// A tensor converted to float, or a scalar as it is.
template <TensorOrScalar X>
std::conditional_t<is_tensor<X>, Tensor<float>, X> as_float(const X& value) {
  if constexpr (is_tensor<X>) {
    return value.template to<float>();
  } else {
    return value;
  }
}

/// An integer tensor may be divided by a floating-point scalar, so ElementOf is given int instead.
template <class X>
using AsIfInteger = std::conditional_t<Fractional<X>, int, X>;

template <class A, class B, class T = ElementOf<AsIfInteger<A>, AsIfInteger<B>>>
using Quotient = std::conditional_t<FloatingPoint<T>, T, float>;

}  // namespace detail::elementwise

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::ElementOf<A, B>> operator+(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::add(detail::operand<T>("add", a), detail::operand<T>("add", b));
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::ElementOf<A, B>> operator-(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  static_assert(Number<T>, "devsel: bool tensors cannot be subtracted; use ^ or !");
  return detail::elementwise::subtract(detail::operand<T>("sub", a), detail::operand<T>("sub", b));
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::ElementOf<A, B>> operator*(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::multiply(detail::operand<T>("mul", a), detail::operand<T>("mul", b));
}

template <Number T>
Tensor<T> operator-(const Tensor<T>& x);

template <Number T>
Tensor<T> neg(const Tensor<T>& x) {
  return -x;
}

/// True division: integer tensors give float.
template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::elementwise::Quotient<A, B>> operator/(const A& a, const B& b) {
  namespace elementwise = detail::elementwise;
  using T = elementwise::Quotient<A, B>;

  if constexpr (std::same_as<std::conditional_t<detail::is_tensor<A>, A, B>, Tensor<T>>) {
    return elementwise::divide(detail::operand<T>("div", a), detail::operand<T>("div", b));
  } else {
    return elementwise::as_float(a) / elementwise::as_float(b);
  }
}

/// Python's `//`. Dividing an integer by zero is an error. It has no gradient.
template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::ElementOf<A, B>> floor_divide(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::floor_divide(detail::operand<T>("floor_divide", a),
                                           detail::operand<T>("floor_divide", b));
}

/// Python's `%`: the result has the divisor's sign.
template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::ElementOf<A, B>> remainder(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::remainder(detail::operand<T>("remainder", a),
                                        detail::operand<T>("remainder", b));
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::ElementOf<A, B>> operator%(const A& a, const B& b) {
  return remainder(a, b);
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/arithmetic/arithmetic-inl.hpp>
#endif
