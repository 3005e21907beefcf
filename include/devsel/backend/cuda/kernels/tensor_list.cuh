#pragma once

#include <cstdint>

#include <devsel/backend/common/tensor_list.hpp>
#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/backend/cuda/launch/packet.cuh>

namespace devsel::detail::gpu {

template <int Count>
struct Width {};

/// Calls `visit(Width<N>{}, index)` for this thread's share of a chunk, N elements of T at a time:
/// whole packets if the tensor is `aligned`, and then single elements.
template <class T, class Entry, class Visit>
__device__ void for_each_packet(const Entry& entry, std::int64_t chunk, bool aligned, Visit visit) {
  constexpr int width = full_width<T>;
  const std::int64_t begin = entry.start_of(chunk);
  const int count = static_cast<int>(entry.start_of(chunk + 1) - begin);
  const int packed = aligned ? count / width * width : 0;
  const int thread = static_cast<int>(threadIdx.x);

  DEVSEL_KEEP_ROLLED
  for (int i = thread * width; i < packed; i += block_size * width) {
    visit(Width<width>{}, begin + i);
  }
  DEVSEL_KEEP_ROLLED
  for (int i = packed + thread; i < count; i += block_size) visit(Width<1>{}, begin + i);
}

}  // namespace devsel::detail::gpu
