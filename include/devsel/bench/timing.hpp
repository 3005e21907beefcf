#pragma once

#include <functional>

#include <devsel/core/device.hpp>

namespace devsel {
namespace bench {

/// How long one call takes, in seconds.
struct Timing {
  double median = 0;
  double spread = 0;  ///< The interquartile range.
  int samples = 0;
};

/// How a function is timed. Each sample is one call.
struct Sampling {
  int warmup = 2;  ///< Calls before the first sample, which fill caches and load kernels.
  int min_samples = 5;
  int max_samples = 10'000;
  double min_seconds = 0.2;  ///< Within those bounds, sample for at least this long.

  /// Returns seconds since any fixed moment. If empty, std::chrono::steady_clock is used.
  std::function<double()> clock{};
};

}  // namespace bench

namespace detail::bench {

void check_sampling(const devsel::bench::Sampling& sampling);

}  // namespace detail::bench

namespace bench {

/// Times `function`, together with all the work that it queues on any stream of `device`.
Timing time(Device device, const std::function<void()>& function, const Sampling& sampling = {});

}  // namespace bench
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/bench/timing-inl.hpp>
#endif
