#pragma once

// An ordinary store first reads its cache line from memory. A float result that is too large to
// stay in the cache is written with non-temporal stores instead, which bypass the cache and save a
// third of an op's memory traffic.

#include <concepts>
#include <cstdint>

#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/reservation.hpp>
#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/simd/isa.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/threads.hpp>
#include <devsel/core/config.hpp>
#include <devsel/platform/cpuid.hpp>

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
#define DEVSEL_CAN_BYPASS
#endif

namespace devsel::detail::cpu {

inline bool bypasses_cache([[maybe_unused]] std::int64_t result_bytes) {
#ifdef DEVSEL_CAN_BYPASS
  if (result_bytes < 2 << 20 || active_isa() == Isa::baseline) return false;

  // A frozen model's next step reads the result at once.
  if (reservation != nullptr) return result_bytes >= 16 << 20;

  // For one core of an Intel server CPU, the level 3 cache is hardly faster than memory.
  const bool has_slow_level3 = active_isa() == Isa::avx512 && platform::cpu_features().is_intel;
  const std::int64_t level2_bytes = level2_cache_bytes() * get_num_threads();
  return result_bytes >= 16 << 20 || (has_slow_level3 && result_bytes >= 2 * level2_bytes);
#else
  return false;
#endif
}

/// Copies to whole cache lines with non-temporal stores, which need AVX. Call `finish_bypass`
/// before reading them.
template <int Count>
DEVSEL_ALWAYS_INLINE void store_non_temporal(float* to, const float (&from)[Count]) {
#ifdef DEVSEL_CAN_BYPASS
  // This uses assembly because it is inlined into code for every instruction set, and the builtin
  // is allowed only in AVX code.
  using Piece = float[8];
  DEVSEL_UNROLL
  for (int i = 0; i < Count; i += 8) {
    asm("vmovaps %1, %%ymm0\n\tvmovntps %%ymm0, %0"
        : "=m"(*reinterpret_cast<Piece*>(to + i))
        : "m"(*reinterpret_cast<const Piece*>(from + i))
        : "xmm0");
  }
#else
  __builtin_memcpy(to, from, sizeof(from));
#endif
}

DEVSEL_ALWAYS_INLINE void finish_bypass() {
#ifdef DEVSEL_CAN_BYPASS
  asm volatile("sfence" ::: "memory");
#endif
}

/// Sets out[i] = value(i); call it inside `vectorized`. `read` lists the input arrays to prefetch.
template <class T, class Value, class... In>
DEVSEL_ALWAYS_INLINE void write_run(T* out, std::int64_t count, [[maybe_unused]] bool bypasses,
                                    Value value, [[maybe_unused]] const In*... read) {
  // Runs twice if `out` is not aligned to a cache line: first for the elements before the boundary.
  for (std::int64_t first = 0, end = count; first < count; first = end, end = count) {
    if constexpr (std::same_as<T, float>) {
      const auto to_line = -reinterpret_cast<std::uintptr_t>(out + first) % cache_line_bytes;
      if (bypasses && to_line > 0) {
        end = smaller(count, first + divide_up(static_cast<std::int64_t>(to_line), sizeof(T)));
      }

      constexpr int chunk = 16;  // Small, so that computing overlaps with the stores.
      for (; bypasses && first + chunk <= end; first += chunk) {
        (prefetch_ahead(read + first, chunk), ...);
        alignas(cache_line_bytes) T buffer[chunk];
        for (int i = 0; i < chunk; ++i) buffer[i] = value(first + i);
        store_non_temporal(out + first, buffer);
      }
    }

    DEVSEL_VECTOR_LOOP
    for (std::int64_t i = first; i < end; ++i) out[i] = value(i);
  }
}

}  // namespace devsel::detail::cpu

#undef DEVSEL_CAN_BYPASS
