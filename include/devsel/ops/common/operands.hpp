#pragma once

#include <concepts>
#include <type_traits>

#include <devsel/tensor/tensor.hpp>

// What elementwise ops take: tensors of one element type, and scalars that fit it.

namespace devsel::detail {

template <class X>
concept TensorOrScalar = is_tensor<X> || Arithmetic<X>;

/// Two operands, of which at least one is a tensor.
template <class A, class B>
concept Operands = TensorOrScalar<A> && TensorOrScalar<B> && (is_tensor<A> || is_tensor<B>);

/// Constrained, since Clang works out an operator's return type before it checks its constraints.
template <class A, class B>
  requires Operands<A, B>
struct CommonElement {
  using Type = typename std::conditional_t<is_tensor<A>, A, B>::value_type;
  using Other = typename std::conditional_t<is_tensor<B>, B, A>::value_type;

  static_assert(SameType<Type, Other>);

  static_assert(
      !std::integral<Type> || !(Fractional<A> || Fractional<B>),
      "devsel: an integer tensor cannot take a fractional scalar; use .to<float>() first");
};

template <class A, class B>
using ElementOf = typename CommonElement<A, B>::Type;

/// A tensor, or a scalar already converted to the type that T computes in, so that one
/// instantiation of an op serves every type of scalar.
template <class T>
struct Operand {
  Operand(const Tensor<T>& values) : tensor{&values} {}
  Operand(compute_t<T> value) : scalar{value} {}

  template <std::same_as<T> Same>
    requires HalfPrecision<T>
  Operand(Same value) : scalar{value} {}

  /// The tensor, or an undefined one for a scalar, which takes no gradient.
  Tensor<T> input() const { return tensor != nullptr ? *tensor : Tensor<T>{}; }

  const Tensor<T>* tensor = nullptr;  ///< Null for a scalar.
  compute_t<T> scalar = {};
};

/// Makes an Operand. Throws an error that names `op` if a scalar does not fit in an integer T. As
/// in PyTorch, a scalar is not rounded to half precision.
template <class T, TensorOrScalar X>
Operand<T> operand([[maybe_unused]] const char* op, const X& value) {
  if constexpr (is_tensor<X>) {
    return value;
  } else {
    return scalar_as<std::conditional_t<HalfPrecision<T>, float, T>>(op, value);
  }
}

}  // namespace devsel::detail
