#pragma once

#include <devsel/backend/cuda/kernels/reduce.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/reduction/kernel.hpp>

namespace devsel::detail {

template void compile_cuda_kernels<ReductionKernels>();

}  // namespace devsel::detail
