#pragma once

#include <cstdint>

#include <devsel/cuda/launch.cuh>
#include <devsel/kernels/update.hpp>

namespace devsel::detail {
namespace gpu {

template <class Kernel>
__global__ void __launch_bounds__(block_size) update_kernel(const Kernel update) {
  for (const std::int64_t i : grid_stride(update.count)) update_element(update, i);
}

}  // namespace gpu

template <class Method, class T>
void run_on_cuda(const Update<Method, T>& update, const CudaTarget& target) {
  gpu::launch(gpu::update_kernel<Update<Method, T>>, update.count, target, update);
}

}  // namespace devsel::detail
