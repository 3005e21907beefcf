#pragma once

#include <devsel/ops/math/kernel/activation.hpp>
#include <devsel/ops/math/kernel/piecewise.hpp>
#include <devsel/ops/math/kernel/transcendental.hpp>

namespace devsel::detail {

struct Pow {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T base, T exponent) const {
    return math::pow(base, exponent);
  }
};

using MathKernels = Concat<TranscendentalOps, PiecewiseOps, ActivationOps, FunctorOps<Map, Pow>>;

}  // namespace devsel::detail
