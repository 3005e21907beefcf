#pragma once

#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/backend/cuda/launch/launch.cuh>

namespace devsel::detail {
namespace gpu {

template <class Kernel>
__global__ void __launch_bounds__(block_size, 1) grid_kernel(const Kernel kernel) {
  const Grid grid = kernel.grid;
  for (const std::int64_t i : grid_stride(grid.rows * grid.columns)) {
    kernel.compute(i / grid.columns, i % grid.columns);
  }
}

}  // namespace gpu

template <GridKernel Kernel>
void run_on_cuda(const Kernel& kernel, const CudaTarget& target) {
  gpu::launch(gpu::grid_kernel<Kernel>, kernel.grid.rows * kernel.grid.columns, target, kernel);
}

}  // namespace devsel::detail
