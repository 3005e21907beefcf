#pragma once

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <cstdlib>
#include <optional>
#include <string>

#include <devsel/backend/cpu/threads/threads.hpp>

namespace devsel::test {

/// Sets the number of threads for a scope.
class ThreadCount {
 public:
  explicit ThreadCount(int count) { set_num_threads(count); }
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;
  ~ThreadCount() { detail::cpu::thread_count.store(previous_); }

 private:
  int previous_ = get_num_threads();
};

/// Sets an environment variable for a scope; a null value unsets it.
class Variable {
 public:
  Variable(const char* name, const char* value) : name_{name} {
    if (const char* previous = std::getenv(name)) previous_ = previous;
    set(value);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { set(previous_ ? previous_->c_str() : nullptr); }

 private:
  void set(const char* value) const {
#ifdef _WIN32
    _putenv_s(name_, value == nullptr ? "" : value);
#else
    if (value == nullptr) {
      unsetenv(name_);
    } else {
      setenv(name_, value, 1);
    }
#endif
  }

  const char* name_;
  std::optional<std::string> previous_;
};

#ifndef _WIN32

/// Whether `check()` returns true in a forked child. A child that hangs is stopped, and fails.
template <class Check>
bool holds_in_child(Check check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      _exit(check() ? EXIT_SUCCESS : EXIT_FAILURE);
    } catch (...) {
      _exit(EXIT_FAILURE);
    }
  }

  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

#endif

}  // namespace devsel::test
