#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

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

template <class Word>
__global__ void __launch_bounds__(block_size) scatter_kernel(const Gather scatter) {
  for (const std::int64_t i : grid_stride(scatter.walk.count)) {
    std::int64_t offsets[3];
    scatter.walk.locate(i, offsets);
    const std::int64_t index = scatter.index[offsets[2]];
    if (!scatter.faults.in_range(index, scatter.dim.size)) continue;
    static_cast<Word*>(scatter.out)[offsets[0] + (index * scatter.dim.stride)] =
        static_cast<const Word*>(scatter.in)[offsets[1]];
  }
}

/// *total = combine(*total, term), tried again until no other thread has come between.
template <class T, class Operation>
__device__ void atomic_update(T* total, T term, const Operation& combine) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  auto* word = reinterpret_cast<Word*>(total);
  Word seen = atomicCAS(word, Word{0}, Word{0});
  for (Word assumed = ~seen; assumed != seen;) {
    assumed = seen;
    const T next = combine(__builtin_bit_cast(T, assumed), term);
    seen = atomicCAS(word, assumed, __builtin_bit_cast(Word, next));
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
    atomic_update(total, term, Add{});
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

template <class T>
__global__ void __launch_bounds__(block_size)
    scatter_combine_kernel(const ScatterCombine<T> scatter) {
  const ScatterAdd<T>& all = scatter.operands;
  for (const std::int64_t i : grid_stride(all.walk.count)) {
    std::int64_t offsets[3];
    all.walk.locate(i, offsets);
    const std::int64_t index = all.index[offsets[2]];
    if (!all.faults.in_range(index, all.dim.size)) continue;
    atomic_update(all.out + offsets[0] + (index * all.dim.stride), all.in[offsets[1]], scatter);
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

inline void run_on_cuda(const Scatter& scatter, const CudaTarget& target) {
  const Gather& all = scatter.operands;
  switch (all.element_size) {
    case 1: return gpu::launch(gpu::scatter_kernel<std::uint8_t>, all.walk.count, target, all);
    case 2: return gpu::launch(gpu::scatter_kernel<std::uint16_t>, all.walk.count, target, all);
    case 4: return gpu::launch(gpu::scatter_kernel<std::uint32_t>, all.walk.count, target, all);
    default: return gpu::launch(gpu::scatter_kernel<std::uint64_t>, all.walk.count, target, all);
  }
}

template <class T>
void run_on_cuda(const ScatterCombine<T>& scatter, const CudaTarget& target) {
  gpu::launch(gpu::scatter_combine_kernel<T>, scatter.operands.walk.count, target, scatter);
}

template void compile_cuda_kernels<IndexingKernels>();

}  // namespace devsel::detail
