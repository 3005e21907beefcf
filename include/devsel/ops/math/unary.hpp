#pragma once

#include <devsel/tensor/tensor.hpp>

// Elementwise functions of one tensor. Their formulas and derivatives are in ops/math/kernel/.

namespace devsel {

template <FloatingPoint T>
Tensor<T> exp(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> log(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> log1p(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> sqrt(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> rsqrt(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> sin(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> cos(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> tanh(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> erf(const Tensor<T>& x);

template <Number T>
Tensor<T> abs(const Tensor<T>& x);

template <Number T>
Tensor<T> sign(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> floor(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> ceil(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> trunc(const Tensor<T>& x);

/// Rounds ties to even.
template <FloatingPoint T>
Tensor<T> round(const Tensor<T>& x);

template <Number T>
Tensor<T> relu(const Tensor<T>& x);

/// Changes `x` in place, and returns it.
template <Number T>
Tensor<T> relu_(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> sigmoid(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> silu(const Tensor<T>& x);

namespace detail {
/// It has a name of its own, since an overloaded one cannot be listed for instantiation.
template <FloatingPoint T>
Tensor<T> exact_gelu(const Tensor<T>& x);
}  // namespace detail

/// The exact form, with erf.
template <FloatingPoint T>
Tensor<T> gelu(const Tensor<T>& x) {
  return detail::exact_gelu(x);
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/math/unary-inl.hpp>
#endif
