#pragma once

#include <devsel/backend/common/derivative.hpp>
#include <devsel/backend/common/math.hpp>

namespace devsel::detail {

/// x (1 + tanh u) / 2 is x / (1 + exp(-2u)), which is faster, and accurate for negative x too.
struct TanhGelu : FromInput {
  using NotVectorizedFor = TypeList<double>;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    const T odds = odds_against(math::limited(x, -reach<T>(), reach<T>()));
    return math::select(x < -reach<T>(), T{0}, x / (1 + odds));
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    const T near = math::limited(x, -reach<T>(), reach<T>());
    const T odds = odds_against(near);
    const T gate = 1 / (1 + odds);
    const T rate = static_cast<T>(linear) + (static_cast<T>(3 * cubic) * near * near);
    return grad * math::select(x < -reach<T>(), T{0}, gate * (1 + (near * rate * odds * gate)));
  }

 private:
  static constexpr double linear = 1.5957691216057308;  // 2 sqrt(2 / pi)
  static constexpr double cubic = 0.044715 * linear;

  /// Up to this size, exp(-2u) is a normal number. Beyond it, the gate is taken to be 0 or 1.
  template <class T>
  DEVSEL_HOST_DEVICE static T reach() {
    return sizeof(T) == sizeof(float) ? T{9.5} : T{21};
  }

  template <class T>
  DEVSEL_HOST_DEVICE static T odds_against(T x) {
    return math::exp_unchecked(-x * (static_cast<T>(linear) + (static_cast<T>(cubic) * x * x)));
  }
};

/// slope * x for a positive x, and otherwise depth * (exp(rate * x) - 1): elu, selu and celu.
struct ExponentialLinear : FromInput {
  using NotVectorizedFor = TypeList<double>;

  double slope;
  double depth;
  double rate;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    const T curve = static_cast<T>(depth) * math::expm1(static_cast<T>(rate) * x);
    return math::select(x > 0, static_cast<T>(slope) * x, curve);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T gradient(T grad, T x) const {
    const T curve = static_cast<T>(depth * rate) * math::exp(static_cast<T>(rate) * x);
    return grad * math::select(x > 0, static_cast<T>(slope), curve);
  }
};

/// With a beta of -1, this is logsigmoid.
struct SoftRelu : FromInput {
  using NotVectorizedFor = TypeList<double>;

  double beta;
  double threshold;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    const T scaled = static_cast<T>(beta) * x;
    const T curve = math::log1p_exp(scaled) / static_cast<T>(beta);
    return math::select(scaled > static_cast<T>(threshold), x, curve);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T gradient(T grad, T x) const {
    const T scaled = static_cast<T>(beta) * x;
    return math::select(scaled > static_cast<T>(threshold), grad, grad / (1 + math::exp(-scaled)));
  }
};

/// x tanh(softplus x). That gate is n / (n + 2), where n = e^x (e^x + 2).
struct MishFunction : FromInput {
  using NotVectorizedFor = TypeList<double>;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    const T power = math::exp(capped(x));
    const T n = power * (power + 2);
    return math::gated(x, n / (n + 2));
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    const T power = math::exp(capped(x));
    const T n = power * (power + 2);
    const T rise = math::gated(capped(x), 4 * power * (power + 1) / (n + 2));
    return grad * ((n + rise) / (n + 2));
  }

 private:
  /// From 20 on, the gate rounds to 1.
  template <class T>
  DEVSEL_HOST_DEVICE static T capped(T x) {
    return math::select(x > 20, T{20}, x);
  }
};

using SmoothActivationOps = UnaryOps<TanhGelu, ExponentialLinear, SoftRelu, MishFunction>;

}  // namespace devsel::detail
