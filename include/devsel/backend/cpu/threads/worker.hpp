#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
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
class alignas(64) Worker {
 public:
  /// Null when the system has no thread to spare.
  static Worker* start() {
    try {
      auto worker = std::make_unique<Worker>();
      std::thread{&Worker::serve, worker.get()}.detach();
      return worker.release();
    } catch (const std::exception&) {
      return nullptr;
    }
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
  static constexpr std::chrono::microseconds spin_time{200};

  [[noreturn]] void serve() {
    const SubnormalScope exact{Subnormals::keep};
    while (true) {
      wait_for(State::offered);
      if (!claim(State::running)) continue;
      error_ = task_.run();
      set_state_and_wake(State::idle);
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

    mutex_.lock();  // A sleeper holds it from its last check until it is waiting.
    mutex_.unlock();
    changed_.notify_all();
  }

  // A worker that wakes too late for its task spins again, and so is in time for the next one.
  void wait_for(State wanted) {
    while (!spin_for(wanted)) sleep_unless(wanted);
  }

  bool spin_for(State wanted) const {
    if (state_.load() == wanted) return true;

    const auto deadline = std::chrono::steady_clock::now() + spin_time;
    while (std::chrono::steady_clock::now() < deadline) {
      for (int attempt = 0; attempt < 32; ++attempt) {
        if (state_.load() == wanted) return true;
        relax();
      }
    }
    return false;
  }

  void sleep_unless(State wanted) {
    std::unique_lock lock{mutex_};
    ++sleepers_;
    if (state_.load() != wanted) changed_.wait(lock);
    --sleepers_;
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
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace devsel::detail::cpu
