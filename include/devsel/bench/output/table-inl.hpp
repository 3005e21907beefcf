#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <devsel/bench/output/table.hpp>
#include <devsel/bench/output/wording.hpp>
#include <devsel/bench/report.hpp>
#include <devsel/core/format.hpp>

namespace devsel {
namespace detail::bench {

using Row = std::vector<std::string>;

/// The first row holds the headings. A column with nothing under its heading is left out.
inline std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    std::size_t width = 0;
    for (std::size_t i = 1; i < rows.size(); ++i) width = std::max(width, rows[i][column].size());
    if (width == 0) continue;

    width = std::max(width, rows.front()[column].size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      lines[i] += fmt::format("  {:>{}}", rows[i][column], width);
    }
  }

  std::string text;
  for (const std::string& line : lines) {
    text += "\n" + line.substr(0, line.find_last_not_of(' ') + 1);
  }
  return text;
}

inline std::string spread_cell(const Timing& timing) {
  return timing.median > 0 ? fmt::format("{:.0f}%", 100 * timing.spread / timing.median) : "";
}

inline std::string rate_cell(std::optional<double> rate, const std::string& unit) {
  if (!rate) return {};
  const auto [value, prefix] = scaled(*rate);
  return fmt::format("{} {}{}/s", three_digits(value), prefix, unit);
}

inline std::string speedup_cell(std::optional<double> speedup) {
  if (!speedup) return {};
  return (*speedup < 0.1 ? fmt::format("{:.2g}", *speedup) : three_digits(*speedup)) + "x";
}

inline Row table_row(const Series& series, const Point& point, const Measurement& measurement) {
  const Device device = measurement.device;
  const bool is_first = device == point.measurements.front().device;
  const std::optional<Timing>& round_trip = measurement.with_transfers;
  const auto speedup = [&](Transfers transfers) {
    return speedup_cell(speedup_of(series, point, device, transfers));
  };

  return {is_first ? std::to_string(point.size) : "",
          device.str(),
          readable_seconds(measurement.timing.median),
          spread_cell(measurement.timing),
          rate_cell(rate_of(point, measurement), series.unit),
          speedup(Transfers::excluded),
          round_trip ? readable_seconds(round_trip->median) : "",
          round_trip ? speedup(Transfers::included) : ""};
}

inline std::string table_of(const Series& series, const Hardware& hardware) {
  std::vector<Row> rows{{series.size_name, "device", "median", "spread", "rate", "speed-up",
                         "with transfers", "speed-up"}};
  for (const Point& point : series.points) {
    for (const Measurement& measurement : point.measurements) {
      rows.push_back(table_row(series, point, measurement));
    }
  }

  std::string text = series.name + aligned(rows);
  if (series.points.size() > 1) {
    for (const Device device : compared_devices(series, hardware))
      text += "\n  " + verdict(series, device);
  }
  return text;
}

}  // namespace detail::bench

namespace bench {

DEVSEL_INLINE std::string to_table(const Report& report) {
  std::string text = report.hardware.str();
  for (const Series& series : report.series) {
    text += "\n\n" + detail::bench::table_of(series, report.hardware);
  }
  return text;
}

}  // namespace bench
}  // namespace devsel
