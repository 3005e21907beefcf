#pragma once

#include <devsel/backend/cuda/kernels/grid.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/nn/init/kernel.hpp>

namespace devsel::detail {

template void compile_cuda_kernels<InitKernels>();

}  // namespace devsel::detail
