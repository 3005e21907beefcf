#pragma once

#include <cstddef>
#include <cstdint>

#include <devsel/core/config.hpp>

namespace devsel::detail::cpu {

/// Lends the pieces of one block of memory, one after another.
struct Stack {
  static constexpr std::size_t alignment = 64;

  std::byte* memory = nullptr;
  std::size_t capacity = 0;
  std::size_t used = 0;
  std::size_t peak = 0;  ///< The capacity that would have served every request.

  /// Null if there is no room.
  void* take(std::size_t bytes) {
    const std::size_t start = used;
    used += (bytes / alignment + 1) * alignment;
    if (used > peak) peak = used;
    return used <= capacity ? memory + start : nullptr;
  }

  bool holds(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(memory) <
           capacity;
  }
};

/// What was set aside for the kernels of one thread, so that they need not allocate.
struct Reservation {
  Stack scratch;
  Stack tables;
  void* workspace = nullptr;
  int most_threads = 1;
};

/// Null except while this thread runs a frozen model.
DEVSEL_SINGLETON inline constinit thread_local Reservation* reservation = nullptr;

}  // namespace devsel::detail::cpu
