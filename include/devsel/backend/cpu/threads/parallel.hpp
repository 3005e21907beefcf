#pragma once

#include <cstdint>

#include <devsel/backend/cpu/threads/threads.hpp>

namespace devsel::detail::cpu {

/// The non-template part of parallel_for, which runs `call` on the thread pool.
void run_on_thread_pool(void (*call)(void* context, std::int64_t begin, std::int64_t end),
                        void* context, std::int64_t count, std::int64_t grain);

/// Calls `body(begin, end)` on ranges that cover [0, count) exactly once, at most one for each
/// thread, and returns when all have ended. If any throw, the caller gets the first range's error.
///
/// No range is empty, and none is shorter than `grain` unless it is the only one. The caller runs
/// the whole loop when it is too short to share, when it is nested in another, and when another
/// thread holds the pool. Ranges may run one after another, so they must not wait for each other.
template <class Body>
void parallel_for(std::int64_t count, std::int64_t grain, Body&& body) {
  if (count <= 0) return;

  if (count / 2 < grain || count == 1 || get_num_threads() == 1) {
    body(std::int64_t{0}, count);
    return;
  }

  // The extra pointer converts to `void*` even if Body is const or a function.
  auto* target = &body;
  const auto call = [](void* context, std::int64_t begin, std::int64_t end) {
    (**static_cast<decltype(target)*>(context))(begin, end);
  };
  run_on_thread_pool(call, static_cast<void*>(&target), count, grain);
}

}  // namespace devsel::detail::cpu

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/backend/cpu/threads/parallel-inl.hpp>
#endif
