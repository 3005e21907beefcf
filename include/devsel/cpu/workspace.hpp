#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdlib>

#include <devsel/core/config.hpp>
#include <devsel/core/error.hpp>
#include <devsel/cpu/cache.hpp>
#include <devsel/runtime/host_caches.hpp>

namespace devsel::detail::cpu {

inline constexpr std::size_t workspace_bytes = 1280 << 10;

/// The calling thread's memory for packed operands. It is freed when the thread ends.
DEVSEL_EXPORT inline void* thread_workspace() {
  // Unlike a thread_local's destructor, a key's is not run by exit(), so the main thread can still
  // multiply in the destructor of a global.
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    if (pthread_key_create(&created, &std::free) != 0) {
      throw Error("matmul: the process has no thread-specific key left for a workspace");
    }
    return created;
  }();

  if (void* memory = pthread_getspecific(key)) return memory;

  return reclaiming_host_caches([] {
    void* memory = std::aligned_alloc(cache_line_bytes, workspace_bytes);
    if (memory != nullptr && pthread_setspecific(key, memory) == 0) return memory;
    std::free(memory);
    throw OutOfMemory("out of memory on cpu: requested " + readable_bytes(workspace_bytes) +
                      " for a thread's workspace");
  });
}

}  // namespace devsel::detail::cpu
