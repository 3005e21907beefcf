#pragma once

#include <cstdint>

#include <devsel/backend/cuda/kernels/grid.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/ops/pooling/kernel.hpp>

namespace devsel::detail {
namespace gpu {

template <class Kernel>
__global__ void __launch_bounds__(block_size, resident_blocks) pixel_kernel(const Kernel kernel) {
  const PlaneStack stack = kernel.pixels();
  for (const std::int64_t index : grid_stride(stack.size())) kernel.compute(stack.at(index));
}

}  // namespace gpu

template <PixelKernel Kernel>
void run_on_cuda(const Kernel& kernel, const CudaTarget& target) {
  gpu::launch(gpu::pixel_kernel<Kernel>, kernel.pixels().size(), target, kernel);
}

template void compile_cuda_kernels<PoolingKernels>();

}  // namespace devsel::detail
