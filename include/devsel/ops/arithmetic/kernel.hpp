#pragma once

#include <type_traits>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/fault.hpp>

namespace devsel::detail {

struct Sub {
  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) - wrapping(b));
  }
};

struct Div {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    return a / b;
  }
};

/// Python's `%`: the result has the divisor's sign.
struct Remainder {
  using NotVectorizedFor = ComputeTypes;

  FaultReporter faults;

  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (FloatingPoint<T>) {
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
  using NotVectorizedFor = ComputeTypes;

  FaultReporter faults;

  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    const T rest = Remainder{faults}(a, b);
    if constexpr (FloatingPoint<T>) {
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

using ArithmeticKernels = FunctorOps<Map, Add, Sub, Mul, Div, Remainder, FloorDivide>;

}  // namespace devsel::detail
