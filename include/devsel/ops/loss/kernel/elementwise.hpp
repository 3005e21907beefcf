#pragma once

#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>

namespace devsel::detail {

/// weight * x, or 0 if the weight is 0, even for an x that is not finite.
struct WeightedTerm {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T weight, T x) const {
    return math::select(weight == 0, T{0}, weight * x);
  }
};

/// The gradient of a WeightedTerm with respect to its weight.
struct WeightedTermGradient {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T grad, T weight, T x) const {
    return math::select(weight == 0 && !math::is_finite(x), T{0}, grad * x);
  }
};

/// -target * log(sigmoid(x)) - (1 - target) * log(1 - sigmoid(x)), in a form that cannot overflow.
struct BinaryCrossEntropy {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x, T target) const {
    const T slope = math::select(x > 0, 1 - target, -target);
    return math::select(slope == 0, T{0}, slope * x) + math::log1p(math::exp(-math::abs(x)));
  }
};

/// The same, with its first term multiplied by `pos_weight`.
struct BalancedBinaryCrossEntropy {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x, T target, T pos_weight) const {
    const T positive = pos_weight * target;
    const T negative = 1 - target;
    const T linear_part = WeightedTerm{}(math::select(x > 0, negative, -positive), x);
    return linear_part + ((positive + negative) * math::log1p(math::exp(-math::abs(x))));
  }
};

/// -target * log(p) - (1 - target) * log(1 - p). As in PyTorch, no logarithm is below -100.
struct ProbabilityLoss {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T p, T target) const {
    return (target * surprise(math::log(p))) + ((1 - target) * surprise(math::log1p(-p)));
  }

 private:
  template <class T>
  DEVSEL_HOST_DEVICE static T surprise(T logarithm) {
    return math::select(logarithm < -100, T{100}, -logarithm);
  }
};

struct ProbabilityLossGradient {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T grad, T p, T target) const {
    constexpr T least = 1e-12F;  // PyTorch's, which is a float for every type.
    const T variance = p * (1 - p);
    return grad * (p - target) / math::select(variance < least, least, variance);
  }
};

/// A parabola for errors up to `delta`, and straight lines beyond, all divided by `divisor`.
struct HuberCurve {
  double delta;
  double divisor;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T error) const {
    const T bounded = limited(error);
    return bounded / static_cast<T>(divisor) * (error - (bounded / 2));
  }

  template <class T>
  DEVSEL_HOST_DEVICE T limited(T error) const {
    const auto limit = static_cast<T>(delta);
    return math::select(error > limit, limit, math::select(error < -limit, -limit, error));
  }
};

struct HuberCurveGradient {
  HuberCurve curve;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T grad, T error) const {
    return grad * (curve.limited(error) / static_cast<T>(curve.divisor));
  }
};

using ElementLossKernels = FunctorOps<Map, WeightedTerm, WeightedTermGradient, BinaryCrossEntropy,
                                      BalancedBinaryCrossEntropy, ProbabilityLoss,
                                      ProbabilityLossGradient, HuberCurve, HuberCurveGradient>;

}  // namespace devsel::detail
