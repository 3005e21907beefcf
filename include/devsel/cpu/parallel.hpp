#pragma once

#include <cstdint>

#include <devsel/cpu/thread_pool.hpp>
#include <devsel/cpu/threads.hpp>

namespace devsel::detail::cpu {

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

  // The detour gives `void*` something to point at, whether Body is const or even a function.
  auto* target = &body;
  const auto call = [](void* context, std::int64_t begin, std::int64_t end) {
    (**static_cast<decltype(target)*>(context))(begin, end);
  };

  const std::int64_t ranges = grain > 1 ? count / grain : count;
  const int threads = get_num_threads();
  const Task loop{call, static_cast<void*>(&target), 0, count};
  ThreadPool::instance().run(loop, ranges < threads ? static_cast<int>(ranges) : threads);
}

}  // namespace devsel::detail::cpu
