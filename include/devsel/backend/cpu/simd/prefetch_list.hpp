#pragma once

#include <cstdint>

#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/core/config.hpp>

namespace devsel::detail::cpu {

/// The addresses that a tile prefetches for later tiles, a few cache lines at a time between its
/// own steps. Prefetching them all at once would stall the core, which can have only about a dozen
/// cache misses outstanding.
template <class T>
class PrefetchList {
 public:
  DEVSEL_ALWAYS_INLINE static void fetch(const T* run) {
    DEVSEL_UNROLL
    for (std::int64_t i = 0; i < run_length; i += line_length) prefetch(run + i);
  }

  DEVSEL_ALWAYS_INLINE std::int64_t size() const { return size_; }
  DEVSEL_ALWAYS_INLINE const T* const* runs() const { return runs_; }
  DEVSEL_ALWAYS_INLINE void clear() { size_ = 0; }

  /// Addresses that do not fit in the list are dropped.
  DEVSEL_ALWAYS_INLINE void add(const T* first, std::int64_t count) {
    for (std::int64_t i = 0; i < count && size_ < capacity; i += run_length) {
      runs_[size_++] = first + i;
    }
  }

 private:
  static constexpr std::int64_t line_length = cache_line_bytes / sizeof(T);
  static constexpr std::int64_t run_length = 4 * line_length;
  static constexpr std::int64_t capacity = 256;

  std::int64_t size_ = 0;
  const T* runs_[capacity];
};

}  // namespace devsel::detail::cpu
