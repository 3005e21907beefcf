#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <devsel/bench/hardware.hpp>
#include <devsel/bench/timing.hpp>
#include <devsel/core/device.hpp>

// What was measured, as plain data, and the comparisons that follow from it.

namespace devsel::bench {

/// Whether a time counts uploading the inputs and downloading the result.
enum class Transfers : std::uint8_t { excluded, included };

/// One function at one size on one device.
struct Measurement {
  Device device{};
  Timing timing{};                         ///< With the inputs already on the device.
  std::optional<Timing> with_transfers{};  ///< Only on a GPU, and only if there are inputs.

  /// How far the result is from the first device's, as a fraction of that one's largest magnitude.
  /// Empty for the first device, and for a function that returns nothing.
  std::optional<double> difference{};

  /// The median in seconds, if it was measured. The CPU has nothing to transfer.
  std::optional<double> seconds(Transfers transfers) const {
    if (transfers == Transfers::excluded || device.is_cpu()) return timing.median;
    if (with_transfers) return with_transfers->median;
    return std::nullopt;
  }
};

/// One function at one size. The first device is the one that the others are compared with.
struct Point {
  std::int64_t size = 1;
  double work = 0;
  std::vector<Measurement> measurements{};

  /// Null if `device` was not measured.
  const Measurement* on(Device device) const {
    for (const Measurement& measurement : measurements) {
      if (measurement.device == device) return &measurement;
    }
    return nullptr;
  }

  /// The first device's time divided by that of `device`. Empty unless both were measured.
  std::optional<double> speedup(Device device, Transfers transfers) const {
    const Measurement* measurement = on(device);
    if (measurement == nullptr) return std::nullopt;

    const std::optional<double> baseline = measurements.front().seconds(transfers);
    const std::optional<double> seconds = measurement->seconds(transfers);
    if (!baseline || !seconds || *seconds <= 0) return std::nullopt;
    return *baseline / *seconds;
  }
};

/// One function over a range of sizes. The first four fields are documented in Case.
struct Series {
  std::string name{};
  std::string size_name = "size";
  std::string unit{};
  bool is_transfer = false;
  std::vector<Point> points{};  ///< From the smallest size up.

  /// The smallest size from which `device` beats the first device at every size measured, so that
  /// one lucky sample does not count. Empty if it does not win at the largest.
  std::optional<std::int64_t> crossover(Device device, Transfers transfers) const {
    std::optional<std::int64_t> size;
    for (const Point& point : points) {
      if (point.speedup(device, transfers).value_or(0) <= 1) {
        size.reset();
      } else if (!size) {
        size = point.size;
      }
    }
    return size;
  }
};

struct Report {
  Hardware hardware{};
  std::vector<Series> series{};
};

}  // namespace devsel::bench
