#pragma once

#include <devsel/ops/common/operands.hpp>

// Trigonometric and hyperbolic functions, and their inverses. sin, cos and tanh are in ops/math.

namespace devsel {
namespace detail::elementwise {

template <FloatingPoint T>
Tensor<T> atan2(Operand<T> y, Operand<T> x);

template <FloatingPoint T>
Tensor<T> hypot(Operand<T> x, Operand<T> y);

}  // namespace detail::elementwise

template <FloatingPoint T>
Tensor<T> tan(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> asin(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> acos(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> atan(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> sinh(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> cosh(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> asinh(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> acosh(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> atanh(const Tensor<T>& x);

/// The angle of the point (x, y), from -pi to pi. Its gradient at the origin is 0.
template <class A, class B, FloatingPoint T = detail::ElementOf<A, B>>
  requires detail::Operands<A, B>
Tensor<T> atan2(const A& y, const B& x) {
  return detail::elementwise::atan2(detail::operand<T>("atan2", y), detail::operand<T>("atan2", x));
}

/// sqrt(x * x + y * y), without overflow. Its gradient at the origin is 0.
template <class A, class B, FloatingPoint T = detail::ElementOf<A, B>>
  requires detail::Operands<A, B>
Tensor<T> hypot(const A& x, const B& y) {
  return detail::elementwise::hypot(detail::operand<T>("hypot", x), detail::operand<T>("hypot", y));
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/special/trigonometric-inl.hpp>
#endif
