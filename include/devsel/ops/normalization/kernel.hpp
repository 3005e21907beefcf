#pragma once

#include <devsel/backend/common/op_list.hpp>
#include <devsel/ops/normalization/kernel/backward.hpp>
#include <devsel/ops/normalization/kernel/forward.hpp>

// The kinds of normalisation differ in how the elements are grouped, and in which weight applies to
// each. Every operand is contiguous, and no group may be empty.

namespace devsel::detail {

using NormalizationKernels =
    Concat<FunctorOps<Normalize, WeightPerChannel, WeightPerColumn>,
           FunctorOps<NormalizeBackward, WeightPerChannel, WeightPerColumn>>;

}  // namespace devsel::detail
