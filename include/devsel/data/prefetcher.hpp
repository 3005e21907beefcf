#pragma once

#include <unistd.h>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <devsel/core/error.hpp>

namespace devsel::detail {

/// Makes the results numbered 0 to `count` - 1, and hands them over in that order, never making
/// more than `ahead` beyond those that have been taken. With no workers, `next` makes them itself.
template <class Result>
class OrderedWorkers {
 public:
  using Make = std::function<Result(std::int64_t)>;

  /// There are fewer workers than asked for if the system refuses a thread.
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

  /// The next result, or the exception that making it threw. Either way, the sequence moves on.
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

/// OrderedWorkers that a forked child can inherit. It has none of their threads, and their locks
/// may be held for ever, so there the caller makes each result and they are left untouched.
template <class Result>
class Prefetcher {
 public:
  using Make = typename OrderedWorkers<Result>::Make;

  Prefetcher(std::int64_t count, int workers, std::int64_t ahead, Make make)
      : make_{std::move(make)},
        workers_{
            std::make_unique<OrderedWorkers<Result>>(count, workers, ahead, std::cref(make_))} {}

  ~Prefetcher() {
    if (is_inherited()) (void)workers_.release();  // NOLINT(bugprone-unused-return-value)
  }

  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;

  Result next() {
    const std::int64_t number = taken_++;
    return is_inherited() ? make_(number) : workers_->next();
  }

 private:
  bool is_inherited() const { return getpid() != process_; }

  pid_t process_ = getpid();
  std::int64_t taken_ = 0;
  Make make_;
  std::unique_ptr<OrderedWorkers<Result>> workers_;
};

}  // namespace devsel::detail
