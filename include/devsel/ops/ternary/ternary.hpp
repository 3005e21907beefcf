#pragma once

#include <devsel/ops/arithmetic/arithmetic.hpp>

// Arithmetic on three operands that broadcast, in one pass. A name that ends in an underscore
// changes its first argument in place, and returns it.

namespace devsel {
namespace detail::elementwise {

template <FloatingPoint T>
Tensor<T> interpolate_linearly(const Tensor<T>& start, const Tensor<T>& end, Operand<T> weight);

template <FloatingPoint T>
void interpolate_in_place(const Tensor<T>& start, const Tensor<T>& end, Operand<T> weight);

template <FloatingPoint T>
Tensor<T> add_product(const Tensor<T>& x, const Tensor<T>& a, const Tensor<T>& b, double value);

}  // namespace detail::elementwise

/// start + weight * (end - start), for a weight that is a number or a tensor.
template <class T, class U, detail::TensorOrScalar Weight>
  requires detail::SameType<T, U, detail::ElementOf<Tensor<T>, Weight>> && FloatingPoint<T>
Tensor<T> lerp(const Tensor<T>& start, const Tensor<U>& end, const Weight& weight) {
  return detail::elementwise::interpolate_linearly(start, end, detail::operand<T>("lerp", weight));
}

template <class T, class U, detail::TensorOrScalar Weight>
  requires detail::SameType<T, U, detail::ElementOf<Tensor<T>, Weight>> && FloatingPoint<T>
Tensor<T> lerp_(const Tensor<T>& start, const Tensor<U>& end, const Weight& weight) {
  detail::elementwise::interpolate_in_place(start, end, detail::operand<T>("lerp_", weight));
  return start;
}

/// x + value * a * b.
template <class T, class A, class B, detail::Arithmetic Value = int>
  requires detail::SameType<T, A, B> && Number<T>
Tensor<T> addcmul(const Tensor<T>& x, const Tensor<A>& a, const Tensor<B>& b, Value value = 1) {
  if constexpr (FloatingPoint<T>) {
    return detail::elementwise::add_product(x, a, b, static_cast<double>(value));
  } else {
    return x + (detail::scalar_as<T>("addcmul", value) * a * b);
  }
}

template <class T, class A = T, class B = T>
  requires detail::SameType<T, A, B> && FloatingPoint<T>
Tensor<T> addcmul_(const Tensor<T>& x, const Tensor<A>& a, const Tensor<B>& b, double value = 1);

/// x + value * a / b.
template <class T, class A = T, class B = T>
  requires detail::SameType<T, A, B> && FloatingPoint<T>
Tensor<T> addcdiv(const Tensor<T>& x, const Tensor<A>& a, const Tensor<B>& b, double value = 1);

template <class T, class A = T, class B = T>
  requires detail::SameType<T, A, B> && FloatingPoint<T>
Tensor<T> addcdiv_(const Tensor<T>& x, const Tensor<A>& a, const Tensor<B>& b, double value = 1);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/ternary/ternary-inl.hpp>
#endif
