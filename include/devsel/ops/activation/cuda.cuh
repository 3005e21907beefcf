#pragma once

#include <devsel/backend/cuda/kernels/map.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/activation/kernel.hpp>

namespace devsel::detail {

template void compile_cuda_kernels<ActivationKernels>();

}  // namespace devsel::detail
