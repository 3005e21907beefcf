#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/ops/common/operands.hpp>

// Each op takes two integer or bool tensors that broadcast, or one and a scalar.

namespace devsel {
namespace detail {

template <class A, class B>
  requires Operands<A, B>
struct BitTypeCheck {
  using First = typename std::conditional_t<is_tensor<A>, A, B>::value_type;
  using Second = typename std::conditional_t<is_tensor<B>, B, A>::value_type;
  static constexpr bool has_mask = std::same_as<First, bool> || std::same_as<Second, bool>;

  static_assert(!has_mask || std::same_as<First, Second>,
                "devsel: a mask must be bool; make one by a comparison or .to<bool>()");
  static_assert(has_mask || (std::integral<First> && std::integral<Second>),
                "devsel: bitwise ops take integer or bool tensors; make a mask by a comparison, "
                "or use logical_and and the like");

  using Type = ElementOf<A, B>;
};

template <class A, class B>
using BitsOf = typename BitTypeCheck<A, B>::Type;

enum class BitOperation : std::uint8_t { both, either, exactly_one };

namespace elementwise {

template <std::integral T>
Tensor<T> combine_bits(const char* op, BitOperation operation, Operand<T> a, Operand<T> b);

template <std::integral T>
Tensor<T> shift_bits(const char* op, bool to_left, Operand<T> x, Operand<T> count);

template <class T, class A, class B>
Tensor<T> combined_bits(const char* op, BitOperation operation, const A& a, const B& b) {
  return combine_bits(op, operation, operand<T>(op, a), operand<T>(op, b));
}

template <class T, class A, class B>
Tensor<T> shifted_bits(const char* op, bool to_left, const A& x, const B& count) {
  static_assert(!std::same_as<T, bool>,
                "devsel: bool tensors cannot be shifted; use .to<std::int64_t>() first");
  return shift_bits(op, to_left, operand<T>(op, x), operand<T>(op, count));
}

}  // namespace elementwise
}  // namespace detail

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::BitsOf<A, B>> bitwise_and(const A& a, const B& b) {
  using T = detail::BitsOf<A, B>;
  return detail::elementwise::combined_bits<T>("bitwise_and", detail::BitOperation::both, a, b);
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::BitsOf<A, B>> bitwise_or(const A& a, const B& b) {
  using T = detail::BitsOf<A, B>;
  return detail::elementwise::combined_bits<T>("bitwise_or", detail::BitOperation::either, a, b);
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::BitsOf<A, B>> bitwise_xor(const A& a, const B& b) {
  using T = detail::BitsOf<A, B>;
  return detail::elementwise::combined_bits<T>("bitwise_xor", detail::BitOperation::exactly_one, a,
                                               b);
}

template <class T>
Tensor<detail::BitsOf<Tensor<T>, int>> bitwise_not(const Tensor<T>& x) {
  return detail::elementwise::combined_bits<T>("bitwise_not", detail::BitOperation::exactly_one, x,
                                               static_cast<T>(-1));
}

/// A count that is negative or too large shifts out every bit.
template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::BitsOf<A, B>> bitwise_left_shift(const A& x, const B& count) {
  using T = detail::BitsOf<A, B>;
  return detail::elementwise::shifted_bits<T>("bitwise_left_shift", /*to_left=*/true, x, count);
}

/// A signed integer keeps its sign.
template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::BitsOf<A, B>> bitwise_right_shift(const A& x, const B& count) {
  using T = detail::BitsOf<A, B>;
  return detail::elementwise::shifted_bits<T>("bitwise_right_shift", /*to_left=*/false, x, count);
}

// For two masks, the operators of ops/comparison are chosen instead.

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::BitsOf<A, B>> operator&(const A& a, const B& b) {
  return bitwise_and(a, b);
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::BitsOf<A, B>> operator|(const A& a, const B& b) {
  return bitwise_or(a, b);
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::BitsOf<A, B>> operator^(const A& a, const B& b) {
  return bitwise_xor(a, b);
}

template <class T>
  requires(!std::same_as<T, bool>)
Tensor<detail::BitsOf<Tensor<T>, int>> operator~(const Tensor<T>& x) {
  return bitwise_not(x);
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/bitwise/bitwise-inl.hpp>
#endif
