#pragma once

#include <devsel/backend/cuda/kernels/map.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/rounding/kernel.hpp>

namespace devsel::detail {

template void compile_cuda_kernels<RoundingKernels>();

}  // namespace devsel::detail
