#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include <devsel/bench/report.hpp>
#include <devsel/core/format.hpp>

// Formatting and figures that the table, the chart and the JSON share, so that they agree.

namespace devsel::detail::bench {

using devsel::bench::Hardware;
using devsel::bench::Measurement;
using devsel::bench::Point;
using devsel::bench::Report;
using devsel::bench::Series;
using devsel::bench::Timing;
using devsel::bench::Transfers;

/// Formats a number with trailing zeros and without an exponent.
inline std::string three_digits(double value) {
  const int decimals = value < 9.995 ? 2 : (value < 99.95 ? 1 : 0);
  return fmt::format("{:.{}f}", value, decimals);
}

/// A quantity in the unit that puts its value between 1 and 1000.
struct Scaled {
  double value;
  const char* prefix;
};

inline Scaled scaled(double value) {
  constexpr const char* prefixes[] = {"n", "u", "m", "", "k", "M", "G", "T", "P"};
  std::size_t prefix = 0;
  value *= 1e9;
  for (; value >= 999.5 && prefix + 1 < std::size(prefixes); ++prefix) value /= 1000;
  return {value, prefixes[prefix]};
}

/// Formats a time, as in "1.50 ms".
inline std::string readable_seconds(double seconds) {
  if (seconds >= 1) return three_digits(seconds) + " s";
  const auto [value, prefix] = scaled(seconds);
  return fmt::format("{} {}s", three_digits(value), prefix);
}

/// Work per second, if the case said how much work it does.
inline std::optional<double> rate_of(const Point& point, const Measurement& measurement) {
  if (point.work <= 0 || measurement.timing.median <= 0) return std::nullopt;
  return point.work / measurement.timing.median;
}

/// The speed-up to report. The first device has none, and nor does a function that is a transfer.
inline std::optional<double> speedup_of(const Series& series, const Point& point, Device device,
                                        Transfers transfers) {
  if (series.is_transfer || device == point.measurements.front().device) return std::nullopt;
  return point.speedup(device, transfers);
}

/// The devices that have a speed-up in this series.
inline std::vector<Device> compared_devices(const Series& series, const Hardware& hardware) {
  if (series.is_transfer || hardware.devices.empty()) return {};
  return {hardware.devices.begin() + 1, hardware.devices.end()};
}

inline bool has_transfer_times(const Series& series, Device device) {
  return std::any_of(series.points.begin(), series.points.end(), [&](const Point& point) {
    return point.on(device) != nullptr && point.on(device)->with_transfers;
  });
}

/// Describes the crossover, as in "cuda:0 wins from n = 256; with transfers, from 1024".
inline std::string verdict(const Series& series, Device device) {
  const std::optional<std::int64_t> size = series.crossover(device, Transfers::excluded);
  if (!size) return fmt::format("{} does not win at the largest size", device);

  std::string text = fmt::format("{} wins from {} = {}", device, series.size_name, *size);
  if (!has_transfer_times(series, device)) return text;

  const std::optional<std::int64_t> later = series.crossover(device, Transfers::included);
  if (!later) return text + ", but not with transfers";
  return fmt::format("{}; with transfers, from {}", text, *later);
}

}  // namespace devsel::detail::bench
