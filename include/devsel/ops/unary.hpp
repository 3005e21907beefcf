#pragma once

#include <concepts>

#include <devsel/kernels/activation.hpp>
#include <devsel/kernels/piecewise.hpp>
#include <devsel/kernels/transcendental.hpp>
#include <devsel/ops/operands.hpp>
#include <devsel/tensor/factories.hpp>

// Functions of one variable, element by element. Each derivative stands beside its functor.

namespace devsel {
namespace detail {

template <class Function, class T>
void record_unary(const Tensor<T>& out, const Tensor<T>& x) {
  if constexpr (HasGradient<Function>) {
    const Saved kept{std::derived_from<Function, FromInput> ? x : out};
    record(Function::name, out, wrt(x, [kept](const Tensor<T>& grad) {
             return apply<T>(Function::name, GradientOf<Function>{}, grad, *kept);
           }));
  } else {
    record(Function::name, out, wrt(x, [](const Tensor<T>& grad) { return zeros_like(grad); }));
  }
}

template <class Function, class T>
Tensor<T> unary(const Tensor<T>& x) {
  Tensor<T> out = apply<T>(Function::name, Function{}, x);
  if constexpr (std::floating_point<T>) {
    if (records(x)) record_unary<Function>(out, x);
  }
  return out;
}

}  // namespace detail

template <std::floating_point T>
Tensor<T> exp(const Tensor<T>& x) {
  return detail::unary<detail::Exp>(x);
}

template <std::floating_point T>
Tensor<T> log(const Tensor<T>& x) {
  return detail::unary<detail::Log>(x);
}

template <std::floating_point T>
Tensor<T> log1p(const Tensor<T>& x) {
  return detail::unary<detail::Log1p>(x);
}

template <std::floating_point T>
Tensor<T> sqrt(const Tensor<T>& x) {
  return detail::unary<detail::Sqrt>(x);
}

template <std::floating_point T>
Tensor<T> rsqrt(const Tensor<T>& x) {
  return detail::unary<detail::Rsqrt>(x);
}

template <std::floating_point T>
Tensor<T> sin(const Tensor<T>& x) {
  return detail::unary<detail::Sin>(x);
}

template <std::floating_point T>
Tensor<T> cos(const Tensor<T>& x) {
  return detail::unary<detail::Cos>(x);
}

template <std::floating_point T>
Tensor<T> tanh(const Tensor<T>& x) {
  return detail::unary<detail::Tanh>(x);
}

template <std::floating_point T>
Tensor<T> erf(const Tensor<T>& x) {
  return detail::unary<detail::Erf>(x);
}

template <Number T>
Tensor<T> abs(const Tensor<T>& x) {
  return detail::unary<detail::Abs>(x);
}

template <Number T>
Tensor<T> sign(const Tensor<T>& x) {
  return detail::unary<detail::Sign>(x);
}

template <std::floating_point T>
Tensor<T> floor(const Tensor<T>& x) {
  return detail::unary<detail::Floor>(x);
}

template <std::floating_point T>
Tensor<T> ceil(const Tensor<T>& x) {
  return detail::unary<detail::Ceil>(x);
}

template <std::floating_point T>
Tensor<T> trunc(const Tensor<T>& x) {
  return detail::unary<detail::Trunc>(x);
}

/// Halves go to the even neighbour.
template <std::floating_point T>
Tensor<T> round(const Tensor<T>& x) {
  return detail::unary<detail::Round>(x);
}

template <Number T>
Tensor<T> relu(const Tensor<T>& x) {
  return detail::unary<detail::Relu>(x);
}

template <std::floating_point T>
Tensor<T> sigmoid(const Tensor<T>& x) {
  return detail::unary<detail::Sigmoid>(x);
}

template <std::floating_point T>
Tensor<T> silu(const Tensor<T>& x) {
  return detail::unary<detail::Silu>(x);
}

/// The exact form, with erf.
template <std::floating_point T>
Tensor<T> gelu(const Tensor<T>& x) {
  return detail::unary<detail::Gelu>(x);
}

}  // namespace devsel
