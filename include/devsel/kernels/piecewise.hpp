#pragma once

#include <concepts>
#include <type_traits>

#include <devsel/kernels/arithmetic.hpp>
#include <devsel/kernels/derivative.hpp>
#include <devsel/kernels/math.hpp>

namespace devsel::detail {

/// -1, 0 or 1; 0 for NaN.
struct Sign : Stepwise {
  static constexpr const char* name = "sign";

  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    if constexpr (std::is_signed_v<T>) {
      return static_cast<T>((x > 0) - (x < 0));
    } else {
      return x != 0;
    }
  }
};

struct Abs : FromInput {
  static constexpr const char* name = "abs";

  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    if constexpr (std::floating_point<T>) {
      return math::abs(x);
    } else {
      return Mul{}(x, Sign{}(x));
    }
  }

  template <std::floating_point T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    return grad * Sign{}(x);
  }
};

struct Floor : Stepwise {
  static constexpr const char* name = "floor";

  template <std::floating_point T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::floor(x);
  }
};

struct Ceil : Stepwise {
  static constexpr const char* name = "ceil";

  template <std::floating_point T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::ceil(x);
  }
};

struct Trunc : Stepwise {
  static constexpr const char* name = "trunc";

  template <std::floating_point T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::trunc(x);
  }
};

/// Halves go to the even neighbour.
struct Round : Stepwise {
  static constexpr const char* name = "round";

  template <std::floating_point T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::nearbyint(x);
  }
};

using PiecewiseOps = UnaryOps<Sign, Abs, Floor, Ceil, Trunc, Round>;

}  // namespace devsel::detail
