#pragma once

#include <pthread.h>
#include <atomic>
#include <mutex>
#include <new>

#include <devsel/core/config.hpp>

namespace devsel::detail {

/// True in a child that was forked after CUDA had started, where CUDA must not be called.
DEVSEL_EXPORT inline std::atomic<bool> cuda_lost_to_fork = false;

/// A global mutex, which from now on a forked child finds unlocked: the thread that held it is not
/// there to let go.
template <std::mutex& Mutex>
std::mutex& unlocked_by_fork() {
  // A flag and not a static's guard, which a child could inherit half taken. Twice does no harm.
  static std::atomic<bool> is_arranged{false};
  if (!is_arranged) {
    is_arranged = pthread_atfork(nullptr, nullptr, [] { new (&Mutex) std::mutex; }) == 0;
  }
  return Mutex;
}

}  // namespace devsel::detail
