#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <devsel/backend/cuda/launch/atomic.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/backend/cuda/launch/packet.cuh>
#include <devsel/ops/indexing/kernel.hpp>

namespace devsel::detail {
namespace gpu {

struct IndexedOffsets {
  std::int64_t to;
  std::int64_t from;
  std::int64_t chosen;  ///< In the indices.
};

__device__ inline IndexedOffsets locate(const Walk<3>& walk, std::int64_t i, bool is_small) {
  const auto using_type = [&]<class Index>(Index /*type*/) {
    Index offsets[3];
    walk.locate(i, offsets);
    return IndexedOffsets{offsets[0], offsets[1], offsets[2]};
  };
  return is_small ? using_type(std::int32_t{}) : using_type(std::int64_t{});
}

template <class Word>
__global__ void __launch_bounds__(block_size) gather_kernel(const Gather gather, bool is_small) {
  for (const std::int64_t i : grid_stride(gather.walk.count)) {
    const auto [to, from, chosen] = locate(gather.walk, i, is_small);
    const std::int64_t index = gather.index[chosen];

    // Later kernels run before the host learns of a bad index, so a value must still be written.
    Word value{};
    if (gather.faults.in_range(index, gather.dim.size)) {
      value = static_cast<const Word*>(gather.in)[from + (index * gather.dim.stride)];
    }
    static_cast<Word*>(gather.out)[to] = value;
  }
}

template <class Word>
__global__ void __launch_bounds__(block_size) scatter_kernel(const Gather scatter, bool is_small) {
  for (const std::int64_t i : grid_stride(scatter.walk.count)) {
    const auto [to, from, chosen] = locate(scatter.walk, i, is_small);
    const std::int64_t index = scatter.index[chosen];
    if (!scatter.faults.in_range(index, scatter.dim.size)) continue;
    static_cast<Word*>(scatter.out)[to + (index * scatter.dim.stride)] =
        static_cast<const Word*>(scatter.in)[from];
  }
}

/// As in PyTorch, terms that share an index are added in no fixed order.
template <class T>
__global__ void __launch_bounds__(block_size)
    scatter_add_kernel(const ScatterAdd<T> scatter, bool is_small) {
  for (const std::int64_t i : grid_stride(scatter.walk.count)) {
    const auto [to, from, chosen] = locate(scatter.walk, i, is_small);
    const std::int64_t index = scatter.index[chosen];

    if (!scatter.faults.in_range(index, scatter.dim.size)) continue;
    atomic_add(scatter.out + to + (index * scatter.dim.stride), scatter.in[from]);
  }
}

template <class T>
__global__ void __launch_bounds__(block_size)
    scatter_combine_kernel(const ScatterCombine<T> scatter, bool is_small) {
  const ScatterAdd<T>& all = scatter.operands;
  for (const std::int64_t i : grid_stride(all.walk.count)) {
    const auto [to, from, chosen] = locate(all.walk, i, is_small);
    const std::int64_t index = all.index[chosen];
    if (!all.faults.in_range(index, all.dim.size)) continue;
    atomic_update(all.out + to + (index * all.dim.stride), all.in[from], scatter);
  }
}

/// The same move with packets for its elements, if each index chooses a whole run of them.
inline std::optional<Gather> in_packets(Gather move) {
  const auto width = static_cast<std::int64_t>(packet_bytes / move.element_size);
  Walk<3>& walk = move.walk;
  const auto suits = [&](std::size_t operand, const void* data) {
    return runs_are_aligned(walk, operand, data, move.element_size, static_cast<int>(width));
  };
  if (!suits(0, move.out) || !suits(1, move.in) || walk.strides[0][2] != 0 ||
      walk.sizes[0] % width != 0 || move.dim.stride % width != 0)
    return std::nullopt;

  move.element_size = packet_bytes;
  move.dim.stride /= width;
  walk.sizes[0] /= width;
  walk.count /= width;
  for (int d = 1; d < walk.rank; ++d) {
    walk.strides[d][0] /= width;
    walk.strides[d][1] /= width;
  }
  return move;
}

/// `kernel_for(word)` gives the kernel that moves elements of that type.
template <class KernelFor>
void launch_move(const Gather& given, const CudaTarget& target, KernelFor kernel_for) {
  const Gather move = in_packets(given).value_or(given);
  const auto run = [&](auto word) {
    launch(kernel_for(word), move.walk.count, target, move, move.walk.is_small());
  };
  switch (move.element_size) {
    case 1: return run(std::uint8_t{});
    case 2: return run(std::uint16_t{});
    case 4: return run(std::uint32_t{});
    case 8: return run(std::uint64_t{});
    default: return run(Packet<std::uint32_t>{});
  }
}

}  // namespace gpu

inline void run_on_cuda(const Gather& gather, const CudaTarget& target) {
  gpu::launch_move(gather, target, []<class Word>(Word) { return gpu::gather_kernel<Word>; });
}

inline void run_on_cuda(const Scatter& scatter, const CudaTarget& target) {
  gpu::launch_move(scatter.operands, target,
                   []<class Word>(Word) { return gpu::scatter_kernel<Word>; });
}

template <class T>
void run_on_cuda(const ScatterAdd<T>& scatter, const CudaTarget& target) {
  gpu::launch(gpu::scatter_add_kernel<T>, scatter.walk.count, target, scatter,
              scatter.walk.is_small());
}

template <class T>
void run_on_cuda(const ScatterCombine<T>& scatter, const CudaTarget& target) {
  const Walk<3>& walk = scatter.operands.walk;
  gpu::launch(gpu::scatter_combine_kernel<T>, walk.count, target, scatter, walk.is_small());
}

template void compile_cuda_kernels<IndexingKernels>();

}  // namespace devsel::detail
