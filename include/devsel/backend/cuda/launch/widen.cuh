#pragma once

// Packets of T in memory that may hold a narrow type in its place. Every thread takes the same
// branch.

#include <concepts>
#include <cstdint>

#include <devsel/backend/cuda/launch/packet.cuh>
#include <devsel/core/dtype.hpp>

namespace devsel::detail::gpu {

template <class To, class From, int Width>
__device__ Packet<To, Width> converted_packet(const Packet<From, Width>& from) {
  Packet<To, Width> to;
#pragma unroll
  for (int i = 0; i < Width; ++i) to.values[i] = static_cast<To>(from.values[i]);
  return to;
}

/// Calls `visit(pointer)`, with `data` as a pointer to the type that it holds.
template <class T, class Visit>
__device__ auto visit_stored(const void* data, [[maybe_unused]] DType dtype, Visit visit) {
  void* const address = const_cast<void*>(data);
  if constexpr (std::same_as<T, float>) {
    if (dtype == DType::bfloat16) return visit(static_cast<BFloat16*>(address));
    if (dtype == DType::float16) return visit(static_cast<Half*>(address));
  } else if constexpr (std::same_as<T, std::int32_t>) {
    if (dtype == DType::int8) return visit(static_cast<std::int8_t*>(address));
  }
  return visit(static_cast<T*>(address));
}

template <class T, int Width>
__device__ Packet<T, Width> load_widened(const void* data, DType dtype, std::int64_t offset) {
  return visit_stored<T>(data, dtype, [=]<class Stored>(const Stored* elements) {
    return converted_packet<T>(Packet<Stored, Width>::load(elements + offset));
  });
}

template <class T, int Width>
__device__ void store_narrowed(void* data, DType dtype, std::int64_t offset,
                               const Packet<T, Width>& packet) {
  visit_stored<T>(data, dtype, [&]<class Stored>(Stored* elements) {
    converted_packet<Stored>(packet).store(elements + offset);
  });
}

/// The size of an element in memory.
template <class T>
std::size_t stored_size(DType dtype) {
  return is_narrow(dtype) ? element_size(dtype) : sizeof(T);
}

}  // namespace devsel::detail::gpu
