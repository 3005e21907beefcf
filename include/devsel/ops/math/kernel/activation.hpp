#pragma once

#include <concepts>

#include <devsel/backend/common/derivative.hpp>
#include <devsel/backend/common/math.hpp>

namespace devsel::detail {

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
  using NotVectorizedFor = TypeList<double>;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::logistic(x);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T y) {
    return grad * y * (1 - y);
  }
};

struct Silu : FromInput {
  static constexpr const char* name = "silu";
  using NotVectorizedFor = TypeList<double>;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::gated(x, Sigmoid{}(x));
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    const T gate = Sigmoid{}(x);
    return grad * (gate + math::gated(x, gate * (1 - gate)));
  }
};

/// The exact form, not the tanh approximation.
struct Gelu : FromInput {
  static constexpr const char* name = "gelu";
  using NotVectorizedFor = TypeList<double>;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::gated(x, math::normal_cdf(x));
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    constexpr auto peak = static_cast<T>(0.3989422804014327);  // 1 / sqrt(2 pi)
    return grad * (math::normal_cdf(x) + math::gated(x, peak * math::exp(x * x / -2)));
  }
};

using ActivationOps = UnaryOps<Relu, Sigmoid, Silu, Gelu>;

}  // namespace devsel::detail
