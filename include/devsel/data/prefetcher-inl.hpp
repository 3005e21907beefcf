#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include <devsel/core/error.hpp>
#include <devsel/data/ordered_workers.hpp>
#include <devsel/data/prefetcher.hpp>

namespace devsel::detail {

DEVSEL_INLINE Prefetcher::Prefetcher(std::int64_t count, int workers, std::int64_t ahead, Make make)
    : make_{std::move(make)},
      workers_{std::make_unique<OrderedWorkers<Columns>>(count, workers, ahead, std::cref(make_))} {
}

DEVSEL_INLINE Prefetcher::~Prefetcher() {
  if (is_forked_child()) (void)workers_.release();  // NOLINT(bugprone-unused-return-value)
}

DEVSEL_INLINE Columns Prefetcher::next() {
  const std::int64_t number = taken_++;
  return is_forked_child() ? make_(number) : workers_->next();
}

DEVSEL_INLINE bool Prefetcher::is_forked_child() const {
  return platform::process_id() != process_;
}

}  // namespace devsel::detail
