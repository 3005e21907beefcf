#pragma once

#include <atomic>
#include <mutex>
#include <new>

#include <devsel/core/config.hpp>
#include <devsel/platform/process.hpp>

namespace devsel::detail {

/// True in a child that was forked after CUDA had started, where CUDA must not be called.
DEVSEL_SINGLETON inline std::atomic<bool> forked_after_cuda_init = false;

/// Returns `Mutex`, a global, after arranging for it to be reset in forked children: the thread
/// that held it does not exist in the child, and so could never unlock it.
template <std::mutex& Mutex>
std::mutex& fork_safe_mutex() {
  // A flag is used because a child could inherit the initialisation guard of a static while it is
  // locked. Registering the handler twice is harmless.
  static std::atomic<bool> is_registered{false};
  if (!is_registered) {
    is_registered = platform::on_fork(nullptr, nullptr, [] { new (&Mutex) std::mutex; });
  }
  return Mutex;
}

}  // namespace devsel::detail
