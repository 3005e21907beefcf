#pragma once

#include <cstdint>

#include <devsel/backend/cuda/kernels/tensor_list.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/launch/team.cuh>
#include <devsel/nn/clip/kernel.hpp>

namespace devsel::detail {
namespace gpu {

template <class T>
__global__ void __launch_bounds__(block_size) chunk_norms_kernel(const ChunkNorms<T> kernel) {
  for (const std::int64_t chunk : block_stride(kernel.tensors.chunks)) {
    const auto entry = kernel.tensors.owner_of(chunk);
    Squares<T> sum{};
    for_each_packet<T>(entry, chunk, is_aligned(entry.data), [&]<int N>(Width<N>, std::int64_t at) {
      const auto packet = Packet<T, N>::load(entry.data + at);
      for (const T value : packet.values) sum = sum + Squares<T>::of(value);
    });

    sum = Teams{block_size}.sum(sum);
    if (threadIdx.x == 0) kernel.norms[chunk] = sum.root();
  }
}

template <class T>
__global__ void __launch_bounds__(block_size) limit_norm_kernel(const LimitNorm<T> kernel) {
  const T scale = kernel.scale();
  if (scale == 1) return;

  for (const std::int64_t chunk : block_stride(kernel.tensors.chunks)) {
    const auto entry = kernel.tensors.owner_of(chunk);
    for_each_packet<T>(entry, chunk, is_aligned(entry.data), [&]<int N>(Width<N>, std::int64_t at) {
      auto packet = Packet<T, N>::load(entry.data + at);
      for (T& value : packet.values) value *= scale;
      packet.store(entry.data + at);
    });
  }
}

}  // namespace gpu

template <class T>
void run_on_cuda(const ChunkNorms<T>& kernel, const CudaTarget& target) {
  gpu::launch_blocks(gpu::chunk_norms_kernel<T>, kernel.tensors.chunks, target, kernel);
}

template <class T>
void run_on_cuda(const LimitNorm<T>& kernel, const CudaTarget& target) {
  gpu::launch_blocks(gpu::limit_norm_kernel<T>, kernel.tensors.chunks, target, kernel);
}

template void compile_cuda_kernels<ClipKernels>();

}  // namespace devsel::detail
