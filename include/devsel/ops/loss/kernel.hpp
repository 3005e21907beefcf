#pragma once

#include <devsel/ops/loss/kernel/elementwise.hpp>
#include <devsel/ops/loss/kernel/labels.hpp>
#include <devsel/ops/loss/kernel/smoothing.hpp>

namespace devsel::detail {

using LossKernels = Concat<LabelKernels, SmoothingKernels, ElementLossKernels>;

}  // namespace devsel::detail
