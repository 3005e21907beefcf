#pragma once

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/update.hpp>
#include <devsel/ops/math/function.hpp>
#include <devsel/ops/math/kernel/activation.hpp>
#include <devsel/ops/math/kernel/piecewise.hpp>
#include <devsel/ops/math/kernel/transcendental.hpp>
#include <devsel/ops/math/unary.hpp>

namespace devsel {

template <FloatingPoint T>
Tensor<T> exp(const Tensor<T>& x) {
  return detail::unary<detail::Exp>(x);
}

template <FloatingPoint T>
Tensor<T> log(const Tensor<T>& x) {
  return detail::unary<detail::Log>(x);
}

template <FloatingPoint T>
Tensor<T> log1p(const Tensor<T>& x) {
  return detail::unary<detail::Log1p>(x);
}

template <FloatingPoint T>
Tensor<T> sqrt(const Tensor<T>& x) {
  return detail::unary<detail::Sqrt>(x);
}

template <FloatingPoint T>
Tensor<T> rsqrt(const Tensor<T>& x) {
  return detail::unary<detail::Rsqrt>(x);
}

template <FloatingPoint T>
Tensor<T> sin(const Tensor<T>& x) {
  return detail::unary<detail::Sin>(x);
}

template <FloatingPoint T>
Tensor<T> cos(const Tensor<T>& x) {
  return detail::unary<detail::Cos>(x);
}

template <FloatingPoint T>
Tensor<T> tanh(const Tensor<T>& x) {
  return detail::unary<detail::Tanh>(x);
}

template <FloatingPoint T>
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

template <FloatingPoint T>
Tensor<T> floor(const Tensor<T>& x) {
  return detail::unary<detail::Floor>(x);
}

template <FloatingPoint T>
Tensor<T> ceil(const Tensor<T>& x) {
  return detail::unary<detail::Ceil>(x);
}

template <FloatingPoint T>
Tensor<T> trunc(const Tensor<T>& x) {
  return detail::unary<detail::Trunc>(x);
}

template <FloatingPoint T>
Tensor<T> round(const Tensor<T>& x) {
  return detail::unary<detail::Round>(x);
}

template <Number T>
Tensor<T> relu(const Tensor<T>& x) {
  return detail::unary<detail::Relu>(x);
}

template <Number T>
Tensor<T> relu_(const Tensor<T>& x) {
  detail::update("relu_", x, detail::Relu{}, [&] { return relu(x); }, detail::Operand<T>{x});
  return x;
}

template <FloatingPoint T>
Tensor<T> sigmoid(const Tensor<T>& x) {
  return detail::unary<detail::Sigmoid>(x);
}

template <FloatingPoint T>
Tensor<T> silu(const Tensor<T>& x) {
  return detail::unary<detail::Silu>(x);
}

template <FloatingPoint T>
Tensor<T> detail::exact_gelu(const Tensor<T>& x) {
  return detail::unary<detail::Gelu>(x);
}

DEVSEL_INSTANTIATE_FOR_FLOATS(exp);
DEVSEL_INSTANTIATE_FOR_FLOATS(log);
DEVSEL_INSTANTIATE_FOR_FLOATS(log1p);
DEVSEL_INSTANTIATE_FOR_FLOATS(sqrt);
DEVSEL_INSTANTIATE_FOR_FLOATS(rsqrt);
DEVSEL_INSTANTIATE_FOR_FLOATS(sin);
DEVSEL_INSTANTIATE_FOR_FLOATS(cos);
DEVSEL_INSTANTIATE_FOR_FLOATS(tanh);
DEVSEL_INSTANTIATE_FOR_FLOATS(erf);
DEVSEL_INSTANTIATE_FOR_NUMBERS(abs);
DEVSEL_INSTANTIATE_FOR_NUMBERS(sign);
DEVSEL_INSTANTIATE_FOR_FLOATS(floor);
DEVSEL_INSTANTIATE_FOR_FLOATS(ceil);
DEVSEL_INSTANTIATE_FOR_FLOATS(trunc);
DEVSEL_INSTANTIATE_FOR_NUMBERS(relu);
DEVSEL_INSTANTIATE_FOR_NUMBERS(relu_);
DEVSEL_INSTANTIATE_FOR_FLOATS(sigmoid);
DEVSEL_INSTANTIATE_FOR_FLOATS(silu);
DEVSEL_INSTANTIATE_FOR_FLOATS(detail::exact_gelu);

// ops/rounding overloads this name, so the macro could not tell which is meant.
#ifdef DEVSEL_COMPILED
template Tensor<float> round(const Tensor<float>&);
template Tensor<double> round(const Tensor<double>&);
template Tensor<Half> round(const Tensor<Half>&);
template Tensor<BFloat16> round(const Tensor<BFloat16>&);
#endif

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/math/cuda.cuh>
#endif
