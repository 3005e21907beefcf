#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include <devsel/backend/cpu/reservation.hpp>
#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/core/config.hpp>
#include <devsel/core/error.hpp>
#include <devsel/platform/process.hpp>
#include <devsel/runtime/memory/host_caches.hpp>

namespace devsel::detail::cpu {

inline constexpr std::size_t workspace_bytes = 1280 << 10;

/// The calling thread's memory for packed operands. It is freed when the thread ends.
DEVSEL_SINGLETON inline void* thread_workspace() {
  if (reservation != nullptr) return reservation->workspace;

  // Unlike a thread_local, a slot is not freed by exit(), so the main thread can still call matmul
  // in the destructor of a global.
  static const platform::ThreadSlot slot;
  if (!slot.exists())
    throw Error("matmul: the process has no thread-local slot left for a workspace");

  void* memory = slot.get();
  if (memory == nullptr) {
    memory = retry_after_emptying_host_caches([] {
      void* fresh = std::malloc(workspace_bytes + cache_line_bytes);
      if (fresh != nullptr && slot.set(fresh)) return fresh;
      std::free(fresh);
      throw OutOfMemory("out of memory on cpu: requested " + readable_bytes(workspace_bytes) +
                        " for a thread's workspace");
    });
  }
  return static_cast<std::byte*>(memory) +
         (-reinterpret_cast<std::uintptr_t>(memory) % cache_line_bytes);
}

}  // namespace devsel::detail::cpu
