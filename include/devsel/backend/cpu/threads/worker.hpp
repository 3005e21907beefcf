#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <ctime>
#include <exception>
#include <new>
#include <utility>

#include <devsel/backend/cpu/simd/subnormals.hpp>

namespace devsel::detail::cpu {

/// One thread's share of a loop.
struct Task {
  void (*function)(void* context, std::int64_t begin, std::int64_t end);
  void* context;
  std::int64_t begin;
  std::int64_t end;

  /// Returns what the function threw, if anything.
  std::exception_ptr run() const {
    try {
      function(context, begin, end);
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }
};

/// A thread that runs the tasks offered by one caller at a time. It is never stopped or destroyed,
/// so ops keep working in destructors that run at exit.
///
/// It is built on pthreads because <thread> and <condition_variable> are slow to compile.
class alignas(64) Worker {
 public:
  /// Null when the system has no thread to spare.
  static Worker* start() {
    auto* worker = new (std::nothrow) Worker;
    if (worker == nullptr) return nullptr;

    pthread_t thread{};
    if (pthread_create(&thread, nullptr, &Worker::thread_main, worker) != 0) {
      delete worker;
      return nullptr;
    }
    pthread_detach(thread);
    return worker;
  }

  void offer(const Task& task) {
    task_ = task;
    set_state_and_wake(State::offered);
  }

  /// Runs the offered task on the calling thread, unless the worker has begun it. A caller thus
  /// never waits for a thread that is still waking up, or that has no CPU to run on.
  void run_unless_begun() {
    if (claim(State::idle)) error_ = task_.run();
  }

  /// Waits for the task to end, and returns what it threw, if anything.
  std::exception_ptr finish() {
    wait_for(State::idle);
    return std::exchange(error_, nullptr);
  }

  Worker* next = nullptr;  ///< The next worker in the pool's linked list.

 private:
  enum class State { idle, offered, running };

  /// How long to spin before sleeping: enough to cover the gap between two ops of a model, since
  /// waking from sleep costs tens of microseconds.
  static constexpr std::int64_t spin_nanoseconds = 200'000;

  static void* thread_main(void* self) {
    const SubnormalScope exact{Subnormals::keep};
    Worker& worker = *static_cast<Worker*>(self);
    while (true) {
      worker.wait_for(State::offered);
      if (!worker.claim(State::running)) continue;
      worker.error_ = worker.task_.run();
      worker.set_state_and_wake(State::idle);
    }
  }

  /// Tries to take the offered task. Either the caller or the worker succeeds, but never both.
  bool claim(State claimed) {
    State expected = State::offered;
    return state_.compare_exchange_strong(expected, claimed);
  }

  // This writes the state and then reads the count of sleepers; `sleep_unless` does the reverse.
  // All four accesses are sequentially consistent, so at least one side sees the other's write.
  void set_state_and_wake(State state) {
    state_.store(state);
    if (sleepers_.load() == 0) return;

    pthread_mutex_lock(&mutex_);  // A sleeper holds it from its last check until it is waiting.
    pthread_mutex_unlock(&mutex_);
    pthread_cond_broadcast(&changed_);
  }

  // A worker that wakes too late for its task spins again, and so is in time for the next one.
  void wait_for(State wanted) {
    while (!spin_for(wanted)) sleep_unless(wanted);
  }

  bool spin_for(State wanted) const {
    if (state_.load() == wanted) return true;

    const std::int64_t deadline = now_in_nanoseconds() + spin_nanoseconds;
    while (now_in_nanoseconds() < deadline) {
      for (int attempt = 0; attempt < 32; ++attempt) {
        if (state_.load() == wanted) return true;
        relax();
      }
    }
    return false;
  }

  void sleep_unless(State wanted) {
    pthread_mutex_lock(&mutex_);
    ++sleepers_;
    if (state_.load() != wanted) pthread_cond_wait(&changed_, &mutex_);
    --sleepers_;
    pthread_mutex_unlock(&mutex_);
  }

  static std::int64_t now_in_nanoseconds() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
  }

  /// Tells the core that this is a spin loop, which frees resources for its other hardware thread.
  static void relax() {
#if defined(__x86_64__)
    asm volatile("pause");
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }

  std::atomic<State> state_{State::idle};
  std::atomic<int> sleepers_{0};
  Task task_{};
  std::exception_ptr error_;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t changed_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace devsel::detail::cpu
