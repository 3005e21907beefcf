#pragma once

#include <cstdint>

#include <devsel/core/config.hpp>

namespace devsel::detail {

/// With this many tensors, a TensorList fits in the 4,096 bytes of kernel arguments that every GPU
/// allows, so it needs no separate copy to the GPU.
inline constexpr int tensors_per_launch = 80;

/// The contiguous tensors that one launch works on. Each is split into chunks, numbered across the
/// whole list, so that threads share the work evenly whatever the tensors' sizes.
template <class Pointers>
struct TensorList {
  static constexpr std::int64_t chunk_size = 1024;

  struct Entry {
    Pointers data;
    std::int64_t count;
    std::int64_t first_chunk;

    /// The index at which `chunk` starts in this tensor, clamped to [0, count].
    DEVSEL_HOST_DEVICE std::int64_t start_of(std::int64_t chunk) const {
      const std::int64_t index = chunk < first_chunk ? 0 : (chunk - first_chunk) * chunk_size;
      return index < count ? index : count;
    }
  };

  /// Fewer fit if each has more than four pointers.
  static constexpr int capacity = sizeof(Pointers) <= 32 ? tensors_per_launch : 64;

  Entry entries[capacity];
  int size = 0;
  std::int64_t chunks = 0;

  static std::int64_t chunks_in(std::int64_t count) {
    return (count + chunk_size - 1) / chunk_size;
  }

  void add(const Pointers& data, std::int64_t count) {
    entries[size++] = {data, count, chunks};
    chunks += chunks_in(count);
  }

  DEVSEL_HOST_DEVICE const Entry& owner_of(std::int64_t chunk) const {
    int low = 0;
    for (int high = size; high - low > 1;) {
      const int middle = (low + high) / 2;
      if (entries[middle].first_chunk <= chunk) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return entries[low];
  }
};

}  // namespace devsel::detail
