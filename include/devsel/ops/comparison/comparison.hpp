#pragma once

#include <concepts>

#include <devsel/ops/common/operands.hpp>

// Comparisons, which give masks, and the logic that combines masks.

namespace devsel {
namespace detail::elementwise {

template <Element T>
Tensor<bool> equal(const char* op, Operand<T> a, Operand<T> b);

template <Element T>
Tensor<bool> not_equal(const char* op, Operand<T> a, Operand<T> b);

template <Element T>
Tensor<bool> less(const char* op, Operand<T> a, Operand<T> b);

template <Element T>
Tensor<bool> less_or_equal(const char* op, Operand<T> a, Operand<T> b);

}  // namespace detail::elementwise

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator==(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::equal("eq", detail::operand<T>("eq", a), detail::operand<T>("eq", b));
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator!=(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::not_equal("ne", detail::operand<T>("ne", a),
                                        detail::operand<T>("ne", b));
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator<(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::less("lt", detail::operand<T>("lt", a), detail::operand<T>("lt", b));
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator<=(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::less_or_equal("le", detail::operand<T>("le", a),
                                            detail::operand<T>("le", b));
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator>(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::less("gt", detail::operand<T>("gt", b), detail::operand<T>("gt", a));
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<bool> operator>=(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::less_or_equal("ge", detail::operand<T>("ge", b),
                                            detail::operand<T>("ge", a));
}

// ops/bitwise has these operators for integers and scalars.

template <std::same_as<bool> T>
Tensor<T> operator&(const Tensor<T>& a, const Tensor<T>& b);

template <std::same_as<bool> T>
Tensor<T> operator|(const Tensor<T>& a, const Tensor<T>& b);

template <std::same_as<bool> T>
Tensor<T> operator^(const Tensor<T>& a, const Tensor<T>& b);

template <std::same_as<bool> T>
Tensor<T> operator!(const Tensor<T>& x);

template <std::same_as<bool> T>
Tensor<T> operator~(const Tensor<T>& x) {
  return !x;
}

template <Element T>
Tensor<bool> isnan(const Tensor<T>& x);

/// True where |a - b| <= atol + rtol * |b|.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<bool> isclose(const Tensor<T>& a, const Tensor<U>& b, double rtol = 1e-5, double atol = 1e-8,
                     bool equal_nan = false);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/comparison/comparison-inl.hpp>
#endif
