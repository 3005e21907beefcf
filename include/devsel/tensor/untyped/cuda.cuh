#pragma once

#include <devsel/backend/cuda/kernels/copy.cuh>
#include <devsel/backend/cuda/kernels/map.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/tensor/untyped/kernel.hpp>

namespace devsel::detail {

template void compile_cuda_kernels<ConversionKernels>();

}  // namespace devsel::detail
