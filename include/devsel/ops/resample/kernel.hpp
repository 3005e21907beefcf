#pragma once

#include <devsel/backend/common/op_list.hpp>
#include <devsel/ops/resample/kernel/resample.hpp>
#include <devsel/ops/resample/kernel/sample.hpp>

namespace devsel::detail {

using ResampleKernels = TypedOps<Resample, ListTaps, ApplyTaps>;

}  // namespace devsel::detail
