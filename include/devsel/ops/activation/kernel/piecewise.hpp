#pragma once

#include <devsel/backend/common/derivative.hpp>
#include <devsel/backend/common/math.hpp>

namespace devsel::detail {

/// The slope is an operand, since prelu has a tensor of them.
struct LeakyRelu {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x, T slope) const {
    return math::select(x < 0, math::gated(x, slope), x);
  }
};

struct LeakyReluGradient {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T grad, T x, T slope) const {
    return math::select(x > 0, grad, grad * slope);
  }
};

/// Unlike clamp, it has no gradient at the limits themselves.
struct HardLimit : FromInput {
  double low;
  double high;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::limited(x, static_cast<T>(low), static_cast<T>(high));
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T gradient(T grad, T x) const {
    const T unless_high = math::select(x >= static_cast<T>(high), T{0}, grad);
    return math::select(x <= static_cast<T>(low), T{0}, unless_high);
  }
};

struct HardGate : FromInput {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::gated(x, math::limited(x + 3, T{0}, T{6}) / 6);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    const T unless_low = math::select(x >= 3, grad, grad * ((x / 3) + T{0.5}));
    return math::select(x <= -3, T{0}, unless_low);
  }
};

using PiecewiseActivationOps =
    Concat<FunctorOps<Map, LeakyRelu, LeakyReluGradient>, UnaryOps<HardLimit, HardGate>>;

}  // namespace devsel::detail
