#pragma once

#include <cstdint>

#include <devsel/core/config.hpp>
#include <devsel/platform/processor.hpp>

namespace devsel::detail::cpu {

inline constexpr std::int64_t cache_line_bytes = 64;

/// The smallest level 1 data cache of any current core.
inline constexpr std::int64_t level1_cache_bytes = 32 << 10;

/// The range of sizes that blocking is designed for.
inline constexpr std::int64_t min_level2_cache_bytes = 256 << 10;
inline constexpr std::int64_t max_level2_cache_bytes = 2 << 20;

/// The size of one core's level 2 cache, clamped to that range; a typical size if it is unknown.
DEVSEL_SINGLETON inline std::int64_t level2_cache_bytes() {
  static const std::int64_t bytes = []() -> std::int64_t {
    const std::int64_t reported = platform::level2_cache_bytes();
    if (reported > max_level2_cache_bytes) return max_level2_cache_bytes;
    if (reported >= min_level2_cache_bytes) return reported;
    return 512 << 10;
  }();
  return bytes;
}

/// Asks for one line to be brought into the level 2 cache.
DEVSEL_ALWAYS_INLINE void prefetch(const void* address) { __builtin_prefetch(address, 0, 2); }

/// The same for `count` contiguous elements.
template <class T>
DEVSEL_ALWAYS_INLINE void prefetch(const T* first, std::int64_t count) {
  constexpr std::int64_t per_line = cache_line_bytes / sizeof(T);
  for (std::int64_t i = 0; i < count; i += per_line) prefetch(first + i);
}

/// Prefetches the elements one page further on, as the hardware does not prefetch across pages.
template <class T>
DEVSEL_ALWAYS_INLINE void prefetch_ahead(const T* first, std::int64_t count) {
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(first) + 4096;  // May pass the end.
  prefetch(reinterpret_cast<const T*>(ahead), count);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace devsel::detail::cpu
