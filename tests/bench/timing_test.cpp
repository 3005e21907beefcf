#include <chrono>
#include <cstddef>
#include <thread>
#include <vector>

#include "bench/fake_clock.hpp"

namespace devsel::test::timing_test {

TEST_CASE("a timing is the median and the interquartile range, without the warm-up", "[bench]") {
  FakeClock clock;
  bench::Sampling sampling = clock.sampling(6);
  sampling.warmup = 2;

  const std::vector<double> costs{900, 800, 4, 100, 1, 2, 8, 16};
  std::size_t calls = 0;
  const auto function = [&] { clock.now += costs.at(calls++); };
  const bench::Timing timing = bench::time(device(), function, sampling);

  CHECK(timing.samples == 6);
  CHECK(timing.median == 6);
  CHECK(timing.spread == 14 - 2.5);
}

TEST_CASE("sampling goes on until the time is spent, within its bounds", "[bench]") {
  const auto samples_at = [](double cost) {
    FakeClock clock;
    bench::Sampling sampling = clock.sampling(3);
    sampling.max_samples = 50;
    sampling.min_seconds = 10;
    return bench::time(device(), [&] { clock.now += cost; }, sampling).samples;
  };

  CHECK(samples_at(100) == 3);
  CHECK(samples_at(1) == 10);
  CHECK(samples_at(0) == 50);
}

TEST_CASE("the default clock counts seconds", "[bench]") {
  const auto nap = [] { std::this_thread::sleep_for(std::chrono::milliseconds{20}); };
  const double median = bench::time(device(), nap, {0, 1, 1}).median;
  CHECK(median >= 0.019);
  CHECK(median < 19);
}

TEST_CASE("impossible sampling is refused", "[bench]") {
  const auto nothing = [] {};
  CHECK_ERROR(Error, "0 and 10000", bench::time(device(), nothing, {.min_samples = 0}));
  CHECK_ERROR(Error, "5 and 4", bench::time(device(), nothing, {.max_samples = 4}));
  CHECK_ERROR(Error, "warmup is -1", bench::time(device(), nothing, {.warmup = -1}));
}

TEST_CASE("the clock is read only once every stream of the device is idle", "[bench][cuda]") {
  const Stream main = current_stream(device());
  const Stream side{device()};
  const Tensor<float> on_main = ones({1 << 14}, device());
  const Tensor<float> on_side = ones({1 << 14}, device());

  const auto queue_work = [&] {
    for (int i = 0; i < 8; ++i) on_main.add_(1);
    const StreamGuard guard{side};
    for (int i = 0; i < 8; ++i) on_side.add_(1);
  };

  int readings = 0;
  const auto clock = [&] {
    CHECK(main.query());
    CHECK(side.query());
    return static_cast<double>(++readings);
  };

  bench::time(device(), queue_work,
              {.warmup = 1, .min_samples = 2, .min_seconds = 0, .clock = clock});
  CHECK(readings == 4);
}

}  // namespace devsel::test::timing_test
