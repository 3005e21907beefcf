#pragma once

#include <concepts>

#include <devsel/ops/arithmetic.hpp>
#include <devsel/ops/select.hpp>
#include <devsel/ops/unary.hpp>

namespace devsel {

template <Number T>
Tensor<T> square(const Tensor<T>& x) {
  return x * x;
}

template <std::floating_point T>
Tensor<T> reciprocal(const Tensor<T>& x) {
  return 1 / x;
}

namespace detail {

/// The operand as a tensor. A scalar becomes one on the CPU, which may join tensors on any device.
template <class T, class X>
Tensor<T> as_tensor(const X& operand) {
  if constexpr (is_tensor<X>) {
    return operand;
  } else {
    return full<T>({}, static_cast<T>(operand), DeviceType::cpu);
  }
}

}  // namespace detail

template <class A, class B, std::floating_point T = detail::ElementOf<A, B>>
  requires detail::Operands<A, B>
Tensor<T> pow(const A& base, const B& exponent) {
  if constexpr (!detail::is_tensor<B>) {
    if (exponent == 2) return square(base);  // Exact, common, and many times as fast.
  }
  Tensor<T> out = detail::apply<T>("pow", detail::Pow{}, base, exponent);
  if (!detail::records(base, exponent)) return out;

  const Saved x{detail::as_tensor<T>(base)};
  const Saved p{detail::as_tensor<T>(exponent)};
  detail::record(
      "pow", out,
      wrt(base,
          [x, p](const Tensor<T>& grad) { return where(*p == 0, 0, grad * *p * pow(*x, *p - 1)); }),
      wrt(exponent, [x, p](const Tensor<T>& grad) {
        return where((*x == 0) & (*p >= 0), 0, grad * pow(*x, *p) * log(*x));
      }));
  return out;
}

}  // namespace devsel
