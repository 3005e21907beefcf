#pragma once

#include <optional>

#include <devsel/ops/common/operands.hpp>

// Relatives of exp, log and erf.

namespace devsel {
namespace detail::elementwise {

template <FloatingPoint T>
Tensor<T> logaddexp(Operand<T> a, Operand<T> b);

template <FloatingPoint T>
Tensor<T> xlogy(Operand<T> x, Operand<T> y);

}  // namespace detail::elementwise

template <FloatingPoint T>
Tensor<T> expm1(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> exp2(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> log2(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> log10(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> erfc(const Tensor<T>& x);

/// log(x / (1 - x)). With `eps`, x is first limited to [eps, 1 - eps].
template <FloatingPoint T>
Tensor<T> logit(const Tensor<T>& x, std::optional<double> eps = std::nullopt);

/// log(exp(a) + exp(b)), without overflow.
template <class A, class B, FloatingPoint T = detail::ElementOf<A, B>>
  requires detail::Operands<A, B>
Tensor<T> logaddexp(const A& a, const B& b) {
  return detail::elementwise::logaddexp(detail::operand<T>("logaddexp", a),
                                        detail::operand<T>("logaddexp", b));
}

/// x * log(y), but 0 where x is 0 and y is not NaN.
template <class A, class B, FloatingPoint T = detail::ElementOf<A, B>>
  requires detail::Operands<A, B>
Tensor<T> xlogy(const A& x, const B& y) {
  return detail::elementwise::xlogy(detail::operand<T>("xlogy", x), detail::operand<T>("xlogy", y));
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/special/exponential-inl.hpp>
#endif
