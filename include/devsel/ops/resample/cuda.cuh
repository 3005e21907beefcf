#pragma once

#include <devsel/backend/cuda/kernels/grid.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/resample/kernel.hpp>

namespace devsel::detail {

template void compile_cuda_kernels<ResampleKernels>();

}  // namespace devsel::detail
