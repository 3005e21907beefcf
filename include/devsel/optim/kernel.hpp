#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/backend/common/tensor_list.hpp>

namespace devsel::detail {

template <class Method, class T>
struct UpdatePointers {
  T* parameter;
  const T* grad;
  T* moments[Method::moment_count > 1 ? Method::moment_count
                                      : 1];  ///< As many as the method keeps.
};

/// A fused optimiser step for many parameters, in one pass over memory. They must not overlap.
template <class Method, FloatingPoint T>
struct Update {
  TensorList<UpdatePointers<Method, T>> tensors;
  typename Method::template Of<T> rule;
};

/// Flushes a subnormal to zero. Where a gradient stays zero, the moments decay into subnormals,
/// which are slow on a CPU and too small to matter.
template <class T>
DEVSEL_HOST_DEVICE T flushed(T x) {
  return math::select(math::abs(x) < math::least_normal<T>, T{0}, x);
}

/// Limits a finite gradient to the largest whose square a moment can hold. A method that divides by
/// the root of that moment then takes its usual step, where an overflow would end its training.
template <class T>
DEVSEL_HOST_DEVICE T squarable(T grad) {
  constexpr auto limit = static_cast<T>(sizeof(T) == 4 ? 0x1p63 : 0x1p511);
  const bool is_too_large = math::abs(grad) > limit && math::abs(grad) < math::infinity<T>;
  return math::select(is_too_large, math::select(grad < 0, -limit, limit), grad);
}

struct SgdRule {
  static constexpr int moment_count = 0;

  template <class T>
  struct Of {
    T lr;
    T weight_decay;

    DEVSEL_HOST_DEVICE void operator()(T& parameter, T grad) const {
      parameter -= lr * (grad + (weight_decay * parameter));
    }
  };
};

struct SgdMomentumRule {
  static constexpr int moment_count = 1;

  template <class T>
  struct Of {
    T lr;
    T weight_decay;
    T momentum;
    T gain;  ///< 1 - dampening, or 1 on the first step.
    bool nesterov;

    DEVSEL_HOST_DEVICE void operator()(T& parameter, T grad, T& velocity) const {
      grad += weight_decay * parameter;
      const T next = flushed((momentum * velocity) + (gain * grad));
      velocity = next;
      parameter -= lr * math::select(nesterov, grad + (momentum * next), next);
    }
  };
};

struct AdamRule {
  static constexpr int moment_count = 2;

  template <class T>
  struct Of {
    T step_size;       ///< lr / (1 - beta1^step)
    T deviation_gain;  ///< 1 / sqrt(1 - beta2^step)
    T mean_rate;       ///< 1 - beta1
    T square_rate;     ///< 1 - beta2
    T eps;
    T weight_decay;  ///< Adam's weight decay, which is added to the gradient.
    T shrinkage;     ///< AdamW's weight decay, as a factor on the parameter.

    DEVSEL_HOST_DEVICE void operator()(T& parameter, T grad, T& mean, T& square) const {
      const T old = parameter;
      grad = squarable(grad + (weight_decay * old));
      const T next_mean = flushed(mean + (mean_rate * (grad - mean)));
      const T next_square = flushed(square + (square_rate * ((grad * grad) - square)));
      const T deviation = (math::sqrt(next_square) * deviation_gain) + eps;

      mean = next_mean;
      square = next_square;
      parameter = (old * shrinkage) - (step_size * next_mean / deviation);
    }
  };
};

template <class T>
struct RmsPropSettings {
  T lr;
  T rate;  ///< 1 - alpha
  T eps;
  T weight_decay;
  T momentum;
  bool centered;

  DEVSEL_HOST_DEVICE void operator()(T& parameter, T grad, T& square) const {
    T unused = 0;
    (*this)(parameter, grad, square, unused);
  }

  /// `other` is the mean gradient if `centered`, and otherwise the velocity.
  DEVSEL_HOST_DEVICE void operator()(T& parameter, T grad, T& square, T& other) const {
    T velocity = other;
    T mean = other;
    (*this)(parameter, grad, square, velocity, mean);
    other = math::select(centered, mean, velocity);
  }

  DEVSEL_HOST_DEVICE void operator()(T& parameter, T grad, T& square, T& velocity, T& mean) const {
    const T old = parameter;
    grad = squarable(grad + (weight_decay * old));
    const T next_square = flushed(square + (rate * ((grad * grad) - square)));
    const T next_mean = math::select(centered, flushed(mean + (rate * (grad - mean))), T{0});

    // Rounding can make the variance of a steady gradient negative.
    const T variance = next_square - (next_mean * next_mean);
    const T deviation = math::sqrt(math::select(variance < 0, T{0}, variance)) + eps;
    const T next_velocity = flushed((momentum * velocity) + (grad / deviation));

    square = next_square;
    mean = next_mean;
    velocity = next_velocity;
    parameter = old - (lr * next_velocity);
  }
};

template <int Moments>
struct RmsPropRule {
  static constexpr int moment_count = Moments;

  template <class T>
  using Of = RmsPropSettings<T>;
};

/// Applies the rule to element `i`, passing as many moments as the rule takes.
template <class Method, class T>
DEVSEL_HOST_DEVICE void update_element(const typename Method::template Of<T>& rule,
                                       const UpdatePointers<Method, T>& data, std::int64_t i) {
  if constexpr (Method::moment_count == 0) {
    rule(data.parameter[i], data.grad[i]);
  } else if constexpr (Method::moment_count == 1) {
    rule(data.parameter[i], data.grad[i], data.moments[0][i]);
  } else if constexpr (Method::moment_count == 2) {
    rule(data.parameter[i], data.grad[i], data.moments[0][i], data.moments[1][i]);
  } else {
    rule(data.parameter[i], data.grad[i], data.moments[0][i], data.moments[1][i],
         data.moments[2][i]);
  }
}

/// A float master weight if its half-precision parameter is still its rounding, and otherwise the
/// parameter.
struct FollowParameter {
  bool is_bfloat16;

  template <std::same_as<float> T>
  DEVSEL_HOST_DEVICE T operator()(T master, T parameter) const {
    const T rounded = math::select<T>(is_bfloat16, BFloat16{master}, Half{master});
    return math::select(rounded == parameter, master, parameter);
  }
};

using OptimizerKernels = Concat<FunctorOps<Map, FollowParameter>,
                                FunctorOps<Update, SgdRule, SgdMomentumRule, AdamRule,
                                           RmsPropRule<1>, RmsPropRule<2>, RmsPropRule<3>>>;

}  // namespace devsel::detail
