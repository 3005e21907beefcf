#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdlib>

#include <devsel/backend/cpu/reservation.hpp>
#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/core/config.hpp>
#include <devsel/core/error.hpp>
#include <devsel/runtime/memory/host_caches.hpp>

namespace devsel::detail::cpu {

inline constexpr std::size_t workspace_bytes = 1280 << 10;

/// The calling thread's memory for packed operands. It is freed when the thread ends.
DEVSEL_SINGLETON inline void* thread_workspace() {
  if (reservation != nullptr) return reservation->workspace;

  // Unlike a thread_local's destructor, a pthread key's destructor is not run by exit(), so the
  // main thread can still call matmul in the destructor of a global.
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    if (pthread_key_create(&created, &std::free) != 0) {
      throw Error("matmul: the process has no thread-specific key left for a workspace");
    }
    return created;
  }();

  if (void* memory = pthread_getspecific(key)) return memory;

  return retry_after_emptying_host_caches([] {
    void* memory = std::aligned_alloc(cache_line_bytes, workspace_bytes);
    if (memory != nullptr && pthread_setspecific(key, memory) == 0) return memory;
    std::free(memory);
    throw OutOfMemory("out of memory on cpu: requested " + readable_bytes(workspace_bytes) +
                      " for a thread's workspace");
  });
}

}  // namespace devsel::detail::cpu
