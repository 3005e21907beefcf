#pragma once

#include <atomic>
#include <cstdint>
#include <exception>

#include <devsel/backend/cpu/threads/worker.hpp>
#include <devsel/core/config.hpp>
#include <devsel/platform/process.hpp>

namespace devsel::detail::cpu {

/// The process's worker threads, used by one caller at a time. They start when first needed.
class ThreadPool {
 public:
  /// It needs no construction and no destruction, so it works before and after main.
  DEVSEL_SINGLETON static ThreadPool& instance() {
    static constinit ThreadPool pool;
    return pool;
  }

  bool is_busy() const { return busy_.load(std::memory_order_relaxed); }

  /// Runs `loop` in up to `threads` even shares, one of them on the calling thread. If the pool is
  /// busy, whether with another thread's loop or an outer one, the caller runs all of it.
  __attribute__((noinline)) void run(const Task& loop, int threads) {
    if (is_busy() || busy_.exchange(true, std::memory_order_acquire)) {
      loop.function(loop.context, loop.begin, loop.end);
      return;
    }
    const Release release{busy_};

    const int shares = 1 + ensure_workers(threads - 1);
    const std::exception_ptr error = run_shares(loop, shares);
    if (error) std::rethrow_exception(error);
  }

 private:
  struct Release {
    std::atomic<bool>& busy;
    ~Release() { busy.store(false, std::memory_order_release); }
  };

  static Task share_of(Task loop, int index, int shares) {
    const std::int64_t size = (loop.end - loop.begin) / shares;
    const std::int64_t larger_shares = (loop.end - loop.begin) % shares;
    loop.begin += index * size + (index < larger_shares ? index : larger_shares);
    loop.end = loop.begin + size + (index < larger_shares ? 1 : 0);
    return loop;
  }

  // A given share always goes to the same worker, whose cache may still hold its data.
  std::exception_ptr run_shares(const Task& loop, int shares) {
    Worker* unused = workers_;
    for (int index = 1; index < shares; ++index, unused = unused->next) {
      unused->offer(share_of(loop, index, shares));
    }

    std::exception_ptr first_error = share_of(loop, 0, shares).run();
    for (Worker* worker = workers_; worker != unused; worker = worker->next) {
      worker->run_unless_begun();
    }
    for (Worker* worker = workers_; worker != unused; worker = worker->next) {
      const std::exception_ptr error = worker->finish();
      if (!first_error) first_error = error;
    }
    return first_error;
  }

  /// Starts workers until there are `wanted`, and returns that number, or fewer if the system
  /// cannot create more threads.
  int ensure_workers(int wanted) {
    if (!handles_fork_) {
      handles_fork_ = platform::on_fork(nullptr, nullptr, &forget_workers);
      if (!handles_fork_) return 0;
    }

    Worker** link = &workers_;
    for (int ready = 0; ready < wanted; ++ready, link = &(*link)->next) {
      if (*link == nullptr) *link = Worker::start();
      if (*link == nullptr) return ready;
    }
    return wanted;
  }

  /// A forked child has none of its parent's threads, and their locks may be held for ever.
  static void forget_workers() {
    ThreadPool& pool = instance();
    Worker** link = &pool.parents_workers_;
    while (*link != nullptr) link = &(*link)->next;
    *link = pool.workers_;
    pool.workers_ = nullptr;
    pool.busy_.store(false);
  }

  std::atomic<bool> busy_{false};  // The thread that sets it owns the members below.
  bool handles_fork_ = false;
  Worker* workers_ = nullptr;
  Worker* parents_workers_ = nullptr;  // Kept reachable for leak checkers.
};

}  // namespace devsel::detail::cpu
