#pragma once

#include <devsel/backend/cuda/kernels/generate.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/factories/kernel.hpp>

namespace devsel::detail {

template void compile_cuda_kernels<FactoryKernels>();

}  // namespace devsel::detail
