#pragma once

#include <devsel/backend/cuda/kernels/map.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/special/kernel.hpp>

namespace devsel::detail {

template void compile_cuda_kernels<SpecialKernels>();

}  // namespace devsel::detail
