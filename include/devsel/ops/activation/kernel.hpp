#pragma once

#include <devsel/ops/activation/kernel/piecewise.hpp>
#include <devsel/ops/activation/kernel/smooth.hpp>

namespace devsel::detail {

using ActivationKernels = Concat<PiecewiseActivationOps, SmoothActivationOps>;

}  // namespace devsel::detail
