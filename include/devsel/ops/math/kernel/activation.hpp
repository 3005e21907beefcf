#pragma once

#include <concepts>

#include <devsel/backend/common/math.hpp>
#include <devsel/ops/math/kernel/derivative.hpp>

namespace devsel::detail {

/// x * gate, for a gate that falls faster than x grows: so infinity times 0 is 0.
template <FloatingPoint T>
DEVSEL_HOST_DEVICE T gated(T x, T gate) {
  return math::select(gate == 0, T{0}, x * gate);
}

/// A NaN input gives NaN, and lets its gradient through.
struct Relu : FromOutput {
  static constexpr const char* name = "relu";

  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::select(x <= T{0}, T{0}, x);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T y) {
    return math::select(y <= 0, T{0}, grad);
  }
};

struct Sigmoid : FromOutput {
  static constexpr const char* name = "sigmoid";

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return 1 / (1 + math::exp(-x));
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T y) {
    return grad * y * (1 - y);
  }
};

struct Silu : FromInput {
  static constexpr const char* name = "silu";

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return gated(x, Sigmoid{}(x));
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    const T gate = Sigmoid{}(x);
    return grad * (gate + gated(x, gate * (1 - gate)));
  }
};

/// The exact form, not the tanh approximation.
struct Gelu : FromInput {
  static constexpr const char* name = "gelu";

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return gated(x, math::normal_cdf(x));
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    constexpr auto peak = static_cast<T>(0.3989422804014327);  // 1 / sqrt(2 pi)
    return grad * (math::normal_cdf(x) + gated(x, peak * math::exp(x * x / -2)));
  }
};

using ActivationOps = UnaryOps<Relu, Sigmoid, Silu, Gelu>;

}  // namespace devsel::detail
