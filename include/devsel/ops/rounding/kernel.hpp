#pragma once

#include <type_traits>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/fault.hpp>

namespace devsel::detail {

/// C's `%`: the result has the dividend's sign.
struct Fmod {
  using NotVectorizedFor = ComputeTypes;

  FaultReporter faults;

  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (FloatingPoint<T>) {
      return math::fmod(a, b);
    } else if (b == 0) {
      faults.report(Fault::Kind::division_by_zero);
      return 0;
    } else if constexpr (std::is_signed_v<T>) {
      return b == -1 ? 0 : a % b;  // The lowest integer % -1 would trap.
    } else {
      return static_cast<T>(a % b);
    }
  }
};

/// C's `/` for integers.
struct TruncDivide {
  using NotVectorizedFor = ComputeTypes;

  FaultReporter faults;

  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (FloatingPoint<T>) {
      return math::trunc(a / b);
    } else if (b == 0) {
      faults.report(Fault::Kind::division_by_zero);
      return 0;
    } else if constexpr (std::is_signed_v<T>) {
      return b == -1 ? Mul{}(a, b) : a / b;
    } else {
      return static_cast<T>(a / b);
    }
  }
};

using RoundingKernels = FunctorOps<Map, Fmod, TruncDivide>;

}  // namespace devsel::detail
