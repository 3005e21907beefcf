#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <devsel/bench/timing.hpp>
#include <devsel/core/device.hpp>
#include <devsel/core/format.hpp>
#include <devsel/runtime/selection/cuda_devices.hpp>
#include <devsel/runtime/selection/selection.hpp>

namespace devsel {
namespace detail::bench {

inline double steady_seconds() {
  // A double would lose nanoseconds on a machine that has been up for months.
  static const auto start = std::chrono::steady_clock::now();
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

/// Interpolates linearly between neighbouring values, as NumPy does.
inline double quantile(const std::vector<double>& sorted, double fraction) {
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

DEVSEL_INLINE void check_sampling(const devsel::bench::Sampling& sampling) {
  if (sampling.min_samples < 1 || sampling.max_samples < sampling.min_samples) {
    fail<Error>("bench: expected 1 <= min_samples <= max_samples, but they are {} and {}",
                sampling.min_samples, sampling.max_samples);
  }
  if (sampling.warmup < 0) fail<Error>("bench: warmup is {}, which is negative", sampling.warmup);
}

}  // namespace detail::bench

namespace bench {

DEVSEL_INLINE Timing time(Device device, const std::function<void()>& function,
                          const Sampling& sampling) {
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
