#pragma once

#include <cstdint>

#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/backend/cpu/threads/thread_pool.hpp>
#include <devsel/backend/cpu/threads/threads.hpp>

namespace devsel::detail::cpu {

DEVSEL_INLINE void run_on_thread_pool(void (*call)(void* context, std::int64_t begin,
                                                   std::int64_t end),
                                      void* context, std::int64_t count, std::int64_t grain) {
  const std::int64_t ranges = grain > 1 ? count / grain : count;
  const int threads = get_num_threads();
  ThreadPool::instance().run({call, context, 0, count},
                             ranges < threads ? static_cast<int>(ranges) : threads);
}

}  // namespace devsel::detail::cpu
