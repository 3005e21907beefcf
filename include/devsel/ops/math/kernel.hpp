#pragma once

#include <type_traits>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/ops/math/kernel/activation.hpp>
#include <devsel/ops/math/kernel/piecewise.hpp>
#include <devsel/ops/math/kernel/transcendental.hpp>

namespace devsel::detail {

/// An integer to a negative power is truncated, so it is 0 unless the base is 1 or -1.
struct Pow {
  using NotVectorizedFor = ComputeTypes;

  template <Number T>
  DEVSEL_HOST_DEVICE T operator()(T base, T exponent) const {
    if constexpr (FloatingPoint<T>) {
      return math::pow(base, exponent);
    } else {
      if constexpr (std::is_signed_v<T>) {
        if (exponent < 0 && base != 1 && base != -1) return 0;
      }
      T result = 1;
      for (auto bits = wrapping(exponent); bits != 0; bits /= 2) {
        if (bits % 2 != 0) result = Mul{}(result, base);
        base = Mul{}(base, base);
      }
      return result;
    }
  }
};

using MathKernels = Concat<TranscendentalOps, PiecewiseOps, ActivationOps, FunctorOps<Map, Pow>>;

}  // namespace devsel::detail
