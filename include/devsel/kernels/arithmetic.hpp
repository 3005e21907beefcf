#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/kernels/fault.hpp>
#include <devsel/kernels/map.hpp>
#include <devsel/kernels/math.hpp>
#include <devsel/kernels/op_list.hpp>

namespace devsel::detail {

/// The widest type of T's kind.
template <class T>
using Wide = std::conditional_t<std::floating_point<T>, double, std::int64_t>;

/// The value in a type whose overflow is defined: integers become unsigned, and so wrap.
template <class T>
DEVSEL_HOST_DEVICE auto wrapping(T x) {
  if constexpr (std::floating_point<T>) {
    return x;
  } else {
    return static_cast<std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>>(x);
  }
}

struct Add {
  template <Element T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) + wrapping(b));
  }
};

struct Sub {
  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) - wrapping(b));
  }
};

struct Mul {
  template <Element T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    const auto product = wrapping(a) * wrapping(b);
    return static_cast<T>(product);
  }
};

struct Div {
  template <std::floating_point T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    return a / b;
  }
};

struct Pow {
  template <std::floating_point T>
  DEVSEL_HOST_DEVICE T operator()(T base, T exponent) const {
    return math::pow(base, exponent);
  }
};

/// Python's `%`: the result has the divisor's sign.
struct Remainder {
  FaultReporter faults;

  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (std::floating_point<T>) {
      return toward_divisor(math::fmod(a, b), b);
    } else if (b == 0) {
      faults.report(Fault::Kind::division_by_zero);
      return 0;
    } else if constexpr (std::is_signed_v<T>) {
      return b == -1 ? 0 : toward_divisor(a % b, b);  // The lowest integer % -1 would trap.
    } else {
      return static_cast<T>(a % b);
    }
  }

 private:
  template <class T>
  DEVSEL_HOST_DEVICE static T toward_divisor(T rest, T divisor) {
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
  }
};

/// Python's `//`.
struct FloorDivide {
  FaultReporter faults;

  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    const T rest = Remainder{faults}(a, b);
    if constexpr (std::floating_point<T>) {
      // floor(a / b) is one too high where the quotient has been rounded up to an integer.
      const T truncated = math::nearbyint((a - math::fmod(a, b)) / b);
      const bool signs_differ = rest != 0 && (a < 0) != (b < 0);
      return b == 0 ? a / b : truncated - static_cast<T>(signs_differ);
    } else if constexpr (std::is_signed_v<T>) {
      if (b == 0 || b == -1) return Mul{}(a, b);
      return (a / b) - static_cast<T>(rest != 0 && (a < 0) != (b < 0));
    } else {
      return b == 0 ? T{0} : static_cast<T>(a / b);
    }
  }
};

/// NaN wins, here and in Minimum.
struct Maximum {
  template <Element T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    return math::select(math::is_nan(a), a, math::select(a > b, a, b));
  }
};

struct Minimum {
  template <Element T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    return math::select(math::is_nan(a), a, math::select(a < b, a, b));
  }
};

using ArithmeticOps =
    FunctorOps<Map, Add, Sub, Mul, Div, Pow, Remainder, FloorDivide, Maximum, Minimum>;

}  // namespace devsel::detail
