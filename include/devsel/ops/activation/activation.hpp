#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/ops/comparison/clamp.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/math/unary.hpp>

// The activations of torch.nn.functional, except relu, sigmoid, tanh and silu, which are in
// ops/math. At infinity, each has its limit, and so has its gradient.

namespace devsel {

/// PyTorch's `approximate`: none is the exact form, with erf.
enum class GeluForm : std::uint8_t { none, tanh };

struct SoftplusOptions {
  double beta = 1;
  double threshold = 20;  ///< Where beta * x is greater, the result is x.
};

struct HardtanhOptions {
  double min_val = -1;
  double max_val = 1;
};

namespace detail {

template <FloatingPoint T>
Tensor<T> tanh_gelu(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> hard_limited(const char* op, const Tensor<T>& x, const HardtanhOptions& options);

// The layers make these checks too, when they are built.
void check_softplus(const char* op, const SoftplusOptions& options);
void check_hardtanh(const char* op, const HardtanhOptions& options);
void check_divisor(const char* op, const char* option, double value);

}  // namespace detail

template <FloatingPoint T>
Tensor<T> gelu(const Tensor<T>& x, GeluForm approximate) {
  return approximate == GeluForm::tanh ? detail::tanh_gelu(x) : gelu(x);
}

template <FloatingPoint T>
Tensor<T> elu(const Tensor<T>& x, double alpha = 1);

template <FloatingPoint T>
Tensor<T> selu(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> celu(const Tensor<T>& x, double alpha = 1);

/// log(1 + exp(beta * x)) / beta.
template <FloatingPoint T>
Tensor<T> softplus(const Tensor<T>& x, const SoftplusOptions& options = {});

template <FloatingPoint T>
Tensor<T> logsigmoid(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> mish(const Tensor<T>& x);

/// x / (1 + |x|).
template <FloatingPoint T>
Tensor<T> softsign(const Tensor<T>& x);

/// x - tanh(x).
template <FloatingPoint T>
Tensor<T> tanhshrink(const Tensor<T>& x);

/// The first half of `x` along `dim`, times the sigmoid of the second.
template <FloatingPoint T>
Tensor<T> glu(const Tensor<T>& x, std::int64_t dim = -1);

template <FloatingPoint T>
Tensor<T> leaky_relu(const Tensor<T>& x, double negative_slope = 0.01);

/// leaky_relu with one slope, or with one for each channel, which is dimension 1.
template <class T, class Weight = T>
  requires detail::SameType<T, Weight> && FloatingPoint<T>
Tensor<T> prelu(const Tensor<T>& x, const Tensor<Weight>& weight);

template <FloatingPoint T>
Tensor<T> hardtanh(const Tensor<T>& x, const HardtanhOptions& options = {}) {
  return detail::hard_limited("hardtanh", x, options);
}

template <FloatingPoint T>
Tensor<T> hardtanh(const Tensor<T>& x, double min_val, double max_val) {
  return hardtanh(x, {min_val, max_val});
}

template <Number T>
Tensor<T> relu6(const Tensor<T>& x) {
  if constexpr (FloatingPoint<T>) {
    return detail::hard_limited("relu6", x, {0, 6});
  } else {
    return clamp(x, 0, 6);
  }
}

template <FloatingPoint T>
Tensor<T> hardsigmoid(const Tensor<T>& x);

template <FloatingPoint T>
Tensor<T> hardswish(const Tensor<T>& x);

/// `value` wherever x is at most `limit`, and x elsewhere.
template <Number T>
Tensor<T> threshold(const Tensor<T>& x, detail::Arithmetic auto limit,
                    detail::Arithmetic auto value) {
  return where(x <= detail::scalar_as<T>("threshold", limit),
               detail::scalar_as<T>("threshold", value), x);
}

/// 0 wherever |x| is at most `lambd`, and x elsewhere.
template <FloatingPoint T>
Tensor<T> hardshrink(const Tensor<T>& x, double lambd = 0.5);

/// Moves each element towards 0 by at most `lambd`.
template <FloatingPoint T>
Tensor<T> softshrink(const Tensor<T>& x, double lambd = 0.5);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/activation/activation-inl.hpp>
#endif
