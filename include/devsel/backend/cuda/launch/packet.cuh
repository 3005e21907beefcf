#pragma once

#include <cstddef>
#include <cstdint>

#include <devsel/backend/common/walk.hpp>

namespace devsel::detail::gpu {

/// The widest load or store that a thread can do in one instruction on every GPU.
inline constexpr std::size_t packet_bytes = 16;

template <class T>
inline constexpr int full_width = packet_bytes / sizeof(T);

/// Adjacent elements that one vectorised instruction loads or stores, like float4.
template <class T, int Width = full_width<T>>
struct alignas(sizeof(T) * Width) Packet {
  T values[Width];

  __device__ static Packet load(const T* from) { return *reinterpret_cast<const Packet*>(from); }
  __device__ void store(T* to) const { *reinterpret_cast<Packet*>(to) = *this; }
};

/// A null pointer counts as aligned.
__host__ __device__ inline bool is_aligned(const void* data, std::size_t bytes = packet_bytes) {
  return reinterpret_cast<std::uintptr_t>(data) % bytes == 0;
}

/// Whether every innermost run of one operand is contiguous, and aligned for a packet of `width`
/// elements.
template <std::size_t N>
bool runs_are_aligned(const Walk<N>& walk, std::size_t operand, const void* data,
                      std::size_t element_size, int width) {
  for (int d = 1; d < walk.rank; ++d) {
    if (walk.strides[d][operand] % width != 0) return false;
  }
  return walk.strides[0][operand] == 1 &&
         is_aligned(data, element_size * static_cast<std::size_t>(width));
}

}  // namespace devsel::detail::gpu
