#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/ops/indexing/kernel.hpp>

namespace devsel::detail {
namespace gpu {

template <class Word>
__global__ void __launch_bounds__(block_size) gather_kernel(const Gather gather) {
  for (const std::int64_t i : grid_stride(gather.walk.count)) {
    std::int64_t offsets[3];
    gather.walk.locate(i, offsets);
    const std::int64_t index = gather.index[offsets[2]];

    // Later kernels run before the host learns of a bad index, so a value must still be written.
    Word value = 0;
    if (gather.faults.in_range(index, gather.dim.size)) {
      value = static_cast<const Word*>(gather.in)[offsets[1] + (index * gather.dim.stride)];
    }
    static_cast<Word*>(gather.out)[offsets[0]] = value;
  }
}

template <class T>
__device__ void atomic_add(T* total, T term) {
  if constexpr (std::same_as<T, std::int64_t>) {
    using Word = unsigned long long;
    atomicAdd(reinterpret_cast<Word*>(total), static_cast<Word>(term));
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
  } else if constexpr (std::same_as<T, double>) {
    // CUDA 12 still builds for GPUs that cannot add doubles atomically.
    auto* word = reinterpret_cast<unsigned long long*>(total);
    unsigned long long seen = *word;
    for (unsigned long long assumed = ~seen; assumed != seen;) {
      assumed = seen;
      const double sum = __longlong_as_double(static_cast<long long>(assumed)) + term;
      seen = atomicCAS(word, assumed, static_cast<unsigned long long>(__double_as_longlong(sum)));
    }
#endif
  } else {
    atomicAdd(total, term);
  }
}

/// As in PyTorch, terms that share an index are added in no fixed order.
template <class T>
__global__ void __launch_bounds__(block_size) scatter_add_kernel(const ScatterAdd<T> scatter) {
  for (const std::int64_t i : grid_stride(scatter.walk.count)) {
    std::int64_t offsets[3];
    scatter.walk.locate(i, offsets);
    const std::int64_t index = scatter.index[offsets[2]];

    if (!scatter.faults.in_range(index, scatter.dim.size)) continue;
    atomic_add(scatter.out + offsets[0] + (index * scatter.dim.stride), scatter.in[offsets[1]]);
  }
}

}  // namespace gpu

inline void run_on_cuda(const Gather& gather, const CudaTarget& target) {
  const std::int64_t count = gather.walk.count;
  switch (gather.element_size) {
    case 1: return gpu::launch(gpu::gather_kernel<std::uint8_t>, count, target, gather);
    case 2: return gpu::launch(gpu::gather_kernel<std::uint16_t>, count, target, gather);
    case 4: return gpu::launch(gpu::gather_kernel<std::uint32_t>, count, target, gather);
    default: return gpu::launch(gpu::gather_kernel<std::uint64_t>, count, target, gather);
  }
}

template <class T>
void run_on_cuda(const ScatterAdd<T>& scatter, const CudaTarget& target) {
  gpu::launch(gpu::scatter_add_kernel<T>, scatter.walk.count, target, scatter);
}

template void compile_cuda_kernels<IndexingKernels>();

}  // namespace devsel::detail
