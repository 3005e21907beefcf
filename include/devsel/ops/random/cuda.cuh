#pragma once

#include <cstdint>

#include <devsel/backend/cuda/kernels/generate.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/launch/packet.cuh>
#include <devsel/ops/random/kernel.hpp>

namespace devsel::detail {

namespace gpu {

/// The first `packets` are aligned.
template <class T>
__global__ void __launch_bounds__(block_size)
    dropout_kernel(const Generate<Dropped, T> dropout, std::int64_t packets) {
  constexpr int width = full_width<T>;
  for (const std::int64_t i : grid_stride(packets)) {
    Packet<T> packet = Packet<T>::load(dropout.generator.in + (i * width));
#pragma unroll
    for (int j = 0; j < width; ++j)
      packet.values[j] = dropout.generator.mask(packet.values[j], (i * width) + j);
    packet.store(dropout.out + (i * width));
  }
  for (const std::int64_t i : grid_stride(dropout.count, packets * width))
    dropout.out[i] = dropout.generator(i);
}

}  // namespace gpu

template <class T>
void run_on_cuda(const Generate<Dropped, T>& dropout, const CudaTarget& target) {
  const bool is_wide = gpu::is_aligned(dropout.out) && gpu::is_aligned(dropout.generator.in);
  const std::int64_t packets = is_wide ? dropout.count / gpu::full_width<T> : 0;
  gpu::launch(gpu::dropout_kernel<T>, packets > 0 ? packets : dropout.count, target, dropout,
              packets);
}

template void compile_cuda_kernels<RandomKernels>();

}  // namespace devsel::detail
