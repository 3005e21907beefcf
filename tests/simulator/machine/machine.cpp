#include "machine/machine.hpp"

#include <pthread.h>

namespace devsel::sim {
namespace {

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

// Counted, because a host function runs under the lock and may call back in.
thread_local int lock_depth = 0;

void lock() {
  if (lock_depth++ == 0) pthread_mutex_lock(&mutex);
}

void unlock() {
  if (--lock_depth == 0) pthread_mutex_unlock(&mutex);
}

// A child must not inherit the lock from a thread that it does not have.
[[maybe_unused]] const int fork_handlers = pthread_atfork(lock, unlock, unlock);

}  // namespace

MachineLock::MachineLock() { lock(); }

MachineLock::~MachineLock() { unlock(); }

Machine& machine() {
  static auto* const instance = new Machine{settings_from_environment(), {}, {}, {}};
  return *instance;
}

}  // namespace devsel::sim
