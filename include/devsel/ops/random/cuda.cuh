#pragma once

#include <devsel/backend/cuda/kernels/generate.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/random/kernel.hpp>

namespace devsel::detail {

template void compile_cuda_kernels<RandomKernels>();

}  // namespace devsel::detail
