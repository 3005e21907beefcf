#pragma once

#include <pthread.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace devsel::detail::platform {

inline std::int64_t process_id() { return getpid(); }

inline bool on_fork(void (*prepare)(), void (*parent)(), void (*child)()) {
  return pthread_atfork(prepare, parent, child) == 0;
}

inline bool is_terminal(std::FILE* file) { return isatty(fileno(file)) != 0; }

class ThreadSlot {
 public:
  ThreadSlot() : exists_{pthread_key_create(&key_, &std::free) == 0} {}

  bool exists() const { return exists_; }
  void* get() const { return pthread_getspecific(key_); }
  bool set(void* from_malloc) const { return pthread_setspecific(key_, from_malloc) == 0; }

 private:
  pthread_key_t key_{};
  bool exists_;
};

}  // namespace devsel::detail::platform
