#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include <devsel/core/config.hpp>
#include <devsel/data/sample_form.hpp>
#include <devsel/platform/process.hpp>

namespace devsel::detail {

template <class Result>
class OrderedWorkers;

/// Wraps OrderedWorkers so that it survives fork(). A child process has none of the worker threads,
/// and their locks may be held for ever, so in a child `next` makes each batch itself and the
/// OrderedWorkers is never used or destroyed.
class Prefetcher {
 public:
  using Make = std::function<Columns(std::int64_t)>;

  Prefetcher(std::int64_t count, int workers, std::int64_t ahead, Make make);

  ~Prefetcher();

  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;

  Columns next();

 private:
  bool is_forked_child() const;

  std::int64_t process_ = platform::process_id();
  std::int64_t taken_ = 0;
  Make make_;
  std::unique_ptr<OrderedWorkers<Columns>> workers_;
};

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/data/prefetcher-inl.hpp>
#endif
