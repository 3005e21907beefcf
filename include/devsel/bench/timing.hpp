#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <devsel/core/device.hpp>
#include <devsel/core/format.hpp>
#include <devsel/runtime/cuda_devices.hpp>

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
  double min_seconds = 0.2;  ///< Between those two bounds, samples go on until they total this.

  /// Seconds since any fixed moment. If empty, std::chrono::steady_clock.
  std::function<double()> clock{};
};

}  // namespace bench

namespace detail::bench {

inline double steady_seconds() {
  // A double would lose nanoseconds on a machine that has been up for months.
  static const auto start = std::chrono::steady_clock::now();
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

/// Interpolates between neighbours, as NumPy does.
inline double quantile(const std::vector<double>& sorted, double fraction) {
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

inline void check_sampling(const devsel::bench::Sampling& sampling) {
  if (sampling.min_samples < 1 || sampling.max_samples < sampling.min_samples) {
    fail<Error>("bench: expected 1 <= min_samples <= max_samples, but they are {} and {}",
                sampling.min_samples, sampling.max_samples);
  }
  if (sampling.warmup < 0) fail<Error>("bench: warmup is {}, which is negative", sampling.warmup);
}

}  // namespace detail::bench

namespace bench {

/// Times `function`, together with all the work that it queues on any stream of `device`.
inline Timing time(Device device, const std::function<void()>& function,
                   const Sampling& sampling = {}) {
  using detail::bench::quantile;

  detail::bench::check_sampling(sampling);
  const Device target = detail::resolve(device);
  const auto idle_time = [&] {
    cuda::synchronize(target);
    return sampling.clock ? sampling.clock() : detail::bench::steady_seconds();
  };

  for (int call = 0; call < sampling.warmup; ++call) function();

  std::vector<double> samples;
  double total = 0;
  while (std::cmp_less(
      samples.size(), total < sampling.min_seconds ? sampling.max_samples : sampling.min_samples)) {
    const double start = idle_time();
    function();
    total += samples.emplace_back(idle_time() - start);
  }

  std::sort(samples.begin(), samples.end());
  return {.median = quantile(samples, 0.5),
          .spread = quantile(samples, 0.75) - quantile(samples, 0.25),
          .samples = static_cast<int>(samples.size())};
}

}  // namespace bench
}  // namespace devsel
