#pragma once

#include <cuda_runtime.h>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <devsel/backend/common/copy.hpp>
#include <devsel/backend/cuda/kernels/transpose.cuh>
#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/backend/cuda/launch/packet.cuh>

namespace devsel::detail {
namespace gpu {

template <class Word, class Kernel>
__global__ void __launch_bounds__(block_size) copy_kernel(const Kernel copy) {
  for (const std::int64_t i : grid_stride(copy.walk.count)) {
    std::int64_t offsets[2];
    copy.walk.locate(i, offsets);
    static_cast<Word*>(copy.out)[offsets[0]] = static_cast<const Word*>(copy.in)[offsets[1]];
  }
}

/// The same copy with 16-byte packets as its elements, if every innermost run consists of whole,
/// aligned packets.
inline std::optional<StridedCopy> in_packets(StridedCopy copy) {
  Walk<2>& walk = copy.walk;
  const auto width = static_cast<int>(packet_bytes / copy.element_size);
  if (walk.sizes[0] % width != 0 ||
      !runs_are_aligned(walk, 0, copy.out, copy.element_size, width) ||
      !runs_are_aligned(walk, 1, copy.in, copy.element_size, width)) {
    return std::nullopt;
  }

  copy.element_size = packet_bytes;
  walk.count /= width;
  walk.sizes[0] /= width;
  for (int d = 1; d < walk.rank; ++d) {
    for (std::int64_t& stride : walk.strides[d]) stride /= width;
  }
  return copy;
}

}  // namespace gpu

// This is a template so that only a translation unit that uses it compiles its kernels.
template <std::same_as<StridedCopy> Kernel>
void run_on_cuda(const Kernel& copy, const CudaTarget& target) {
  const Walk<2>& walk = copy.walk;
  if (walk.rank == 1 && walk.strides[0][0] == 1 && walk.strides[0][1] == 1) {
    const std::size_t bytes = static_cast<std::size_t>(walk.count) * copy.element_size;
    const Device device = target.gpu.device();
    return target.gpu.backend().copy(ByteCopy{copy.out, device, copy.in, device, bytes},
                                     gpu::stream_of(target));
  }

  if (const std::optional<StridedCopy> wide = gpu::in_packets(copy)) {
    return gpu::launch(gpu::copy_kernel<uint4, Kernel>, wide->walk.count, target, *wide);
  }
  if (gpu::try_transpose(copy, target)) return;

  switch (copy.element_size) {
    case 1: return gpu::launch(gpu::copy_kernel<std::uint8_t, Kernel>, walk.count, target, copy);
    case 2: return gpu::launch(gpu::copy_kernel<std::uint16_t, Kernel>, walk.count, target, copy);
    case 4: return gpu::launch(gpu::copy_kernel<std::uint32_t, Kernel>, walk.count, target, copy);
    default: return gpu::launch(gpu::copy_kernel<std::uint64_t, Kernel>, walk.count, target, copy);
  }
}

}  // namespace devsel::detail
