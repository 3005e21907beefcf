#pragma once

#include <cstdint>

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/math/unary.hpp>

// Rounded quotients and decimal places, and what rounding leaves over.

namespace devsel {

enum class RoundingMode : std::uint8_t { trunc, floor };

namespace detail {

template <FloatingPoint T>
Tensor<T> round_to_decimals(const Tensor<T>& x, std::int64_t decimals);

namespace elementwise {

template <Number T>
Tensor<T> rounded_quotient(Operand<T> a, Operand<T> b, RoundingMode mode);

template <Number T>
Tensor<T> fmod(Operand<T> a, Operand<T> b);

}  // namespace elementwise
}  // namespace detail

/// a / b.
template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::elementwise::Quotient<A, B>> div(const A& a, const B& b) {
  return a / b;
}

/// The rounded quotient, in the operands' type. Dividing an integer by zero is an error.
template <class A, class B, Number T = detail::ElementOf<A, B>>
  requires detail::Operands<A, B>
Tensor<T> div(const A& a, const B& b, RoundingMode rounding_mode) {
  return detail::elementwise::rounded_quotient(detail::operand<T>("div", a),
                                               detail::operand<T>("div", b), rounding_mode);
}

/// C's `%`: the result has the dividend's sign.
template <class A, class B, Number T = detail::ElementOf<A, B>>
  requires detail::Operands<A, B>
Tensor<T> fmod(const A& a, const B& b) {
  return detail::elementwise::fmod(detail::operand<T>("fmod", a), detail::operand<T>("fmod", b));
}

/// The fractional part, with the sign of x.
template <FloatingPoint T>
Tensor<T> frac(const Tensor<T>& x) {
  return x - trunc(x.detach());
}

/// Rounds to a number of decimal places, with ties to even. A negative number rounds to tens,
/// hundreds and so on.
template <FloatingPoint T>
Tensor<T> round(const Tensor<T>& x, detail::Integer decimals) {
  return detail::round_to_decimals(x, decimals);
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/rounding/rounding-inl.hpp>
#endif
