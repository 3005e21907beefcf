#pragma once

#include <concepts>
#include <type_traits>

#include <devsel/tensor/elementwise.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/scalar.hpp>
#include <devsel/tensor/tensor.hpp>

// What elementwise ops take: tensors of one element type, and scalars that fit it.

namespace devsel::detail {

template <class X>
concept Operand = is_tensor<X> || Arithmetic<X>;

/// Two operands, of which at least one is a tensor.
template <class A, class B>
concept Operands = Operand<A> && Operand<B> && (is_tensor<A> || is_tensor<B>);

template <class A, class B>
struct CommonElement {
  using Type = typename std::conditional_t<is_tensor<A>, A, B>::value_type;
  using Other = typename std::conditional_t<is_tensor<B>, B, A>::value_type;

  static_assert(SameType<Type, Other>);
  static_assert(
      !HalfPrecision<Type>,
      "devsel: Half and BFloat16 are for storage, and have no arithmetic; use .to<float>() first");
  static_assert(
      !std::integral<Type> || !(std::floating_point<A> || std::floating_point<B>),
      "devsel: an integer tensor cannot take a fractional scalar; use .to<float>() first");
};

template <class A, class B>
using ElementOf = typename CommonElement<A, B>::Type;

template <class T, class X>
Input<T> input([[maybe_unused]] const char* op, const X& operand) {
  if constexpr (is_tensor<X>) {
    return Input<T>{handle_of(operand).get()};
  } else {
    return Input<T>{scalar_as<T>(op, operand)};
  }
}

/// functor(operands...) as a new tensor, for operands of type T. Records no gradient.
template <class T, class Functor, class... X>
auto apply(const char* op, const Functor& functor, const X&... operands) {
  using Out = typename Map<Functor, T>::Out;
  return Tensor<Out>{map_new(op, functor, input<T>(op, operands)...)};
}

/// Stands in for Saved where the operand is a scalar.
template <class Scalar>
struct SavedScalar {
  Scalar value;
  Scalar operator*() const { return value; }
};

template <Operand X>
auto save(const X& operand) {
  if constexpr (is_tensor<X>) {
    return Saved{operand};
  } else {
    return SavedScalar<X>{operand};
  }
}

}  // namespace devsel::detail
