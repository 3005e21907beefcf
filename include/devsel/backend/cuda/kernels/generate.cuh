#pragma once

#include <cstdint>

#include <devsel/backend/common/generate.hpp>
#include <devsel/backend/cuda/launch/launch.cuh>

namespace devsel::detail {
namespace gpu {

template <class Kernel>
__global__ void __launch_bounds__(block_size) generate_kernel(const Kernel generate) {
  for (const std::int64_t i : grid_stride(generate.count)) generate.out[i] = generate.generator(i);
}

}  // namespace gpu

template <class Generator, class T>
void run_on_cuda(const Generate<Generator, T>& generate, const CudaTarget& target) {
  gpu::launch(gpu::generate_kernel<Generate<Generator, T>>, generate.count, target, generate);
}

}  // namespace devsel::detail
