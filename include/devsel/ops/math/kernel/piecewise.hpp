#pragma once

#include <concepts>
#include <type_traits>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/derivative.hpp>
#include <devsel/backend/common/math.hpp>

namespace devsel::detail {

/// -1, 0 or 1; 0 for NaN.
struct Sign : PiecewiseConstant {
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
    if constexpr (FloatingPoint<T>) {
      return math::abs(x);
    } else {
      return Mul{}(x, Sign{}(x));
    }
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    return grad * Sign{}(x);
  }
};

struct Floor : PiecewiseConstant {
  static constexpr const char* name = "floor";

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::floor(x);
  }
};

struct Ceil : PiecewiseConstant {
  static constexpr const char* name = "ceil";

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::ceil(x);
  }
};

struct Trunc : PiecewiseConstant {
  static constexpr const char* name = "trunc";

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::trunc(x);
  }
};

/// Rounds ties to even.
struct Round : PiecewiseConstant {
  static constexpr const char* name = "round";

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::nearbyint(x);
  }
};

using PiecewiseOps = UnaryOps<Sign, Abs, Floor, Ceil, Trunc, Round>;

}  // namespace devsel::detail
