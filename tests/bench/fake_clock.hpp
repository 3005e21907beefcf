#pragma once

#include <devsel/bench.hpp>

#include "support/device.hpp"

namespace devsel::test {

/// A clock that moves only when the test moves it.
struct FakeClock {
  double now = 0;

  /// No warm-up, and a fixed number of samples.
  bench::Sampling sampling(int samples = 1) {
    return {.warmup = 0, .min_samples = samples, .min_seconds = 0, .clock = [this] { return now; }};
  }

  /// What the harness finds for a function that takes this long.
  bench::Timing time(double seconds) {
    now = 0;
    return bench::time(DeviceType::cpu, [&] { now += seconds; }, sampling());
  }
};

}  // namespace devsel::test
