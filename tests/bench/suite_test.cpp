#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "bench/fake_clock.hpp"

namespace devsel::test::suite_test {

using bench::Transfers;

/// The device under test, or on the CPU a second name for it, so that there are always two.
Device rival() { return device().is_cpu() ? Device{"cpu:1"} : device(); }

struct Pair {
  FakeClock clock;
  bench::Suite suite{{.devices = {"cpu", rival()}, .sampling = clock.sampling()}};

  const bench::Series& series() const { return suite.report().series.at(0); }
  const bench::Measurement& rivals_first() const {
    return series().points.at(0).measurements.at(1);
  }

  /// Measures a function that gives `expected` on the CPU and `actual` on its rival.
  template <class Result>
  void compare(const Result& actual, const Result& expected) {
    suite.measure({"f"}, [&](Device on) { return on == rival() ? actual : expected; });
  }
};

TEST_CASE("a suite finds the speed-up at each size, and the crossover", "[bench]") {
  Pair pair;
  for (const std::int64_t size : {64, 4, 256, 16}) {
    const auto n = static_cast<double>(size);
    pair.suite.measure({"f", size},
                       [&](Device on) { pair.clock.now += on == rival() ? 16 + (n / 4) : n; });
  }

  std::vector<double> speedups;
  for (const bench::Point& point : pair.series().points) {
    speedups.push_back(point.speedup(rival(), Transfers::excluded).value());
  }
  CHECK(speedups == std::vector{4.0 / 17, 0.8, 2.0, 3.2});
  CHECK(pair.series().crossover(rival(), Transfers::excluded) == 64);
}

TEST_CASE("each name has its own series, and each size one point", "[bench]") {
  Pair pair;
  pair.suite.measure({"f", 2}, [&](Device) { pair.clock.now += 1; });
  pair.suite.measure({"g", 2}, [&](Device) { pair.clock.now += 2; });
  pair.suite.measure({"f", 2}, [&](Device) { pair.clock.now += 3; });

  CHECK(pair.suite.report().series.size() == 2);
  CHECK(pair.series().points.size() == 1);
  CHECK(pair.rivals_first().timing.median == 3);
  CHECK_FALSE(pair.rivals_first().difference.has_value());
}

TEST_CASE("each device gets its own copy of the inputs, and the same random numbers", "[bench]") {
  Pair pair;
  const Tensor<float> x = make({1, 2});
  const auto in_place = [](Device on, const Tensor<float>& input, const Tensor<bool>& mask) {
    CHECK(mask.is_cuda() == on.is_cuda());
    return input.add_(rand({2}, on));
  };

  pair.suite.measure({"f"}, in_place, x, make<bool>({true}));
  CHECK(pair.rivals_first().difference == 0);
  check_values(x, {1, 2});
}

TEST_CASE("results may differ by a fraction of their largest value", "[bench]") {
  Pair pair;
  pair.compare(make<double>({1024, 0.0625}), make<double>({1024, 0}));
  CHECK(pair.rivals_first().difference == 0.0625 / 1024);

  const auto odd = make({std::numeric_limits<float>::quiet_NaN(), INFINITY, 0});
  pair.compare(odd, odd);
  CHECK(pair.rivals_first().difference == 0);
}

TEST_CASE("devices that disagree are an error, and leave no figures", "[bench]") {
  Pair pair;
  const auto nan = make({std::numeric_limits<float>::quiet_NaN()});

  CHECK_ERROR(Error,
              fmt::format("f at size 1: {} disagrees with cpu: they differ by 0.25", rival()),
              pair.compare(make({1, 4}), make({2, 4})));
  CHECK_ERROR(Error, "nan", pair.compare(nan, make({1})));
  CHECK_ERROR(Error, "inf", pair.compare(make({1}), make({INFINITY})));
  CHECK_ERROR(Error, "disagrees", pair.compare(make({1e-9F}), make({0})));
  CHECK_ERROR(Error, "float32 [2], not float32 [1]", pair.compare(make({1, 1}), make({1})));
  CHECK_ERROR(Error, "nothing, not", pair.compare(Tensor<float>{}, make({1})));
  CHECK_ERROR(Error, "disagrees", pair.compare(INT64_MAX, INT64_MAX - 1));
  CHECK_ERROR(Error, "disagrees", pair.compare(1.0, 1.1));
  CHECK(pair.suite.report().series.empty());
}

TEST_CASE("a suite refuses a device twice, and a size below one", "[bench]") {
  CHECK_ERROR(DeviceError, "listed twice", bench::Suite{{.devices = {device(), device()}}});
  CHECK_ERROR(Error, "size 0", Pair{}.suite.measure({"f", 0}, [](Device) {}));
}

TEST_CASE("a suite refuses a tolerance that would pass everything or nothing", "[bench]") {
  const double tolerance = GENERATE(-1.0, std::numeric_limits<double>::quiet_NaN());
  CHECK_ERROR(Error, "f has tolerance",
              Pair{}.suite.measure({.name = "f", .tolerance = tolerance}, [](Device) {}));
}

TEST_CASE("a case cannot join a series that is labelled otherwise", "[bench]") {
  Pair pair;
  const auto nothing = [](Device) {};
  pair.suite.measure({"f"}, nothing);

  for (const bench::Case& other : {bench::Case{.name = "f", .size = 2, .size_name = "n"},
                                   bench::Case{.name = "f", .size = 2, .unit = "B"},
                                   bench::Case{.name = "f", .size = 2, .is_transfer = true}}) {
    CHECK_ERROR(Error, "f was measured before", pair.suite.measure(other, nothing));
  }
  CHECK(pair.series().points.size() == 1);
}

TEST_CASE("by default a suite takes the CPU and the GPUs, or says why there are none", "[bench]") {
  const bench::Hardware hardware = bench::Suite{}.report().hardware;
  const cuda::Status status = cuda::status();

  CHECK(hardware.devices.front() == Device{});
  CHECK(hardware.reason == status.reason);
  if (status.usable) {
    CHECK(hardware.devices.at(1) == select_device());
  } else {
    CHECK(hardware.devices.size() == 1);
    CHECK(hardware.notes.at(0) == status.message);
  }
}

TEST_CASE("the time with transfers counts each upload and the download", "[bench][cuda]") {
  Pair pair;
  const auto add = [&](Device on, const Tensor<float>& a, const Tensor<float>& b) {
    pair.clock.now += on.is_cpu() ? 1000 : 100;
    return a + b;
  };
  const Tensor<float> x = ones({4}, DeviceType::cpu);

  set_placement_callback([&](const Placement& placement) {
    if (placement.source) pair.clock.now += placement.device.is_cuda() ? 10 : 5;
  });
  CHECK_NOTHROW(pair.suite.measure({"add"}, add, x, x));
  CHECK_NOTHROW(pair.suite.measure({.name = "copy", .is_transfer = true}, add, x, x));
  set_placement_callback({});

  const bench::Point& point = pair.series().points.at(0);
  CHECK(point.speedup(device(), Transfers::excluded) == 10);
  CHECK(point.speedup(device(), Transfers::included) == 8);
  CHECK_FALSE(pair.suite.report().series.at(1).points.at(0).on(device())->with_transfers);
}

}  // namespace devsel::test::suite_test
