#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <devsel/core/error.hpp>

namespace devsel::detail {

/// Computes results 0 to `count` - 1 on worker threads and returns them in that order, staying at
/// most `ahead` results ahead of the caller. With no workers, `next` computes them itself.
template <class Result>
class OrderedWorkers {
 public:
  using Make = std::function<Result(std::int64_t)>;

  /// Starts fewer workers than asked for if the system cannot create a thread.
  OrderedWorkers(std::int64_t count, int workers, std::int64_t ahead, Make make)
      : count_{count},
        ahead_{ahead},
        make_{std::move(make)},
        slots_(static_cast<std::size_t>(ahead) + 1) {
    best_effort([&] {
      for (int i = 0; i < workers && i < count; ++i) workers_.emplace_back([this] { work(); });
    });
  }

  ~OrderedWorkers() {
    std::unique_lock lock{mutex_};
    stopping_ = true;
    lock.unlock();

    room_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  OrderedWorkers(const OrderedWorkers&) = delete;
  OrderedWorkers& operator=(const OrderedWorkers&) = delete;

  /// Returns the next result, or rethrows the exception from computing it. Either way, the
  /// following call moves on to the result after it.
  Result next() {
    std::unique_lock lock{mutex_};
    std::optional<Outcome>& slot = slot_for(taken_++);
    room_.notify_one();

    while (workers_.empty() && may_start()) make_next(lock);
    ready_.wait(lock, [&] { return slot.has_value(); });

    Outcome outcome = *std::exchange(slot, std::nullopt);
    if (outcome.error) std::rethrow_exception(outcome.error);
    return std::move(outcome.result);
  }

 private:
  struct Outcome {
    Result result;
    std::exception_ptr error;
  };

  std::optional<Outcome>& slot_for(std::int64_t number) {
    return slots_[static_cast<std::size_t>(number) % slots_.size()];
  }

  bool may_start() const { return started_ < count_ && started_ - taken_ < ahead_; }

  void make_next(std::unique_lock<std::mutex>& lock) {
    const std::int64_t number = started_++;
    lock.unlock();

    Outcome outcome;
    try {
      outcome.result = make_(number);
    } catch (...) {
      outcome.error = std::current_exception();
    }

    lock.lock();
    slot_for(number) = std::move(outcome);
    ready_.notify_one();
  }

  void work() {
    std::unique_lock lock{mutex_};
    while (true) {
      room_.wait(lock, [this] { return stopping_ || may_start(); });
      if (stopping_) return;
      make_next(lock);
    }
  }

  std::int64_t count_;
  std::int64_t ahead_;
  Make make_;

  std::mutex mutex_;
  std::condition_variable room_;
  std::condition_variable ready_;
  std::vector<std::optional<Outcome>> slots_;
  std::int64_t started_ = 0;
  std::int64_t taken_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace devsel::detail
