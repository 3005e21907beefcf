#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/bench/output/svg.hpp>
#include <devsel/bench/output/wording.hpp>

namespace devsel::detail::bench {

/// Okabe and Ito's palette, which colour-blind readers can tell apart, and two more.
inline std::string_view colour_of(Device device, const Hardware& hardware) {
  constexpr std::string_view colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                          "#56b4e9", "#000000", "#882255", "#999933"};
  const auto place = std::find(hardware.devices.begin(), hardware.devices.end(), device);
  return colours[static_cast<std::size_t>(place - hardware.devices.begin()) % std::size(colours)];
}

/// The range of a logarithmic axis.
struct LogRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  /// A coarse clock can give a time of zero, which has no logarithm.
  static double exponent(double value) { return std::log10(std::max(value, 1e-9)); }

  void include(double value) {
    low = std::min(low, exponent(value));
    high = std::max(high, exponent(value));
  }

  /// From 0 at `low` to 1 at `high`.
  double fraction(double value) const {
    return high > low ? (exponent(value) - low) / (high - low) : 0.5;
  }
};

/// The plot of one series: time against size, both on logarithmic axes.
class Panel {
 public:
  static constexpr double width = 470;
  static constexpr double line_height = 17;

  static double height(const Hardware& hardware) {
    return plot_top + plot_height + 50 +
           (line_height * static_cast<double>(hardware.devices.size()));
  }

  Panel(Svg& svg, Position corner, const Series& series, const Hardware& hardware)
      : svg_{svg}, corner_{corner}, series_{series}, hardware_{hardware} {
    for (const Point& point : series.points) {
      sizes_.include(static_cast<double>(point.size));
      for (const Measurement& measurement : point.measurements) {
        times_.include(measurement.timing.median);
        if (measurement.with_transfers) times_.include(measurement.with_transfers->median);
      }
    }
    times_ = {std::floor(times_.low), std::floor(times_.high) + 1};
  }

  void draw() const {
    svg_.text({left(), corner_.y + 16}, series_.name,
              {.size = 14, .colour = "#111111", .is_bold = true});
    if (times_.low > times_.high) return;

    draw_time_axis();
    draw_size_axis();
    for (const Device device : hardware_.devices) {
      draw_curve(device, Transfers::excluded);
      if (has_transfer_times(series_, device)) draw_curve(device, Transfers::included);
    }
    if (series_.points.size() > 1) draw_verdicts();
  }

 private:
  static constexpr double plot_left = 56;
  static constexpr double plot_top = 30;
  static constexpr double plot_width = 380;
  static constexpr double plot_height = 190;

  double left() const { return corner_.x + plot_left; }
  double bottom() const { return corner_.y + plot_top + plot_height; }
  double y_of(double seconds) const { return bottom() - (plot_height * times_.fraction(seconds)); }

  double x_of(std::int64_t size) const {
    constexpr double inset = 16;
    const double fraction = sizes_.fraction(static_cast<double>(size));
    return left() + inset + ((plot_width - (2 * inset)) * fraction);
  }

  void draw_time_axis() const {
    for (auto decade = std::lround(times_.low); decade <= std::lround(times_.high); ++decade) {
      const double seconds = std::pow(10.0, static_cast<double>(decade));
      const auto [value, prefix] = scaled(seconds);
      const double y = y_of(seconds);
      svg_.line({{left(), y}, {left() + plot_width, y}}, {"#e2e2e2", 1});
      svg_.text({left() - 8, y + 4}, fmt::format("{:.0f} {}s", value, prefix),
                {.size = 11, .anchor = "end"});
    }
  }

  /// Labels as many sizes as there is room for.
  void draw_size_axis() const {
    constexpr double digit_width = 6.5;
    double free_from = corner_.x;
    for (const Point& point : series_.points) {
      const double x = x_of(point.size);
      svg_.line({{x, bottom()}, {x, bottom() + 4}}, {"#999999", 1});

      const std::string label = std::to_string(point.size);
      const double half_width = digit_width * static_cast<double>(label.size() + 1) / 2;
      if (x - half_width < free_from) continue;
      svg_.text({x, bottom() + 17}, label, {.size = 11, .anchor = "middle"});
      free_from = x + half_width;
    }
    svg_.text({left() + (plot_width / 2), bottom() + 33}, series_.size_name, {.anchor = "middle"});
  }

  void draw_curve(Device device, Transfers transfers) const {
    std::vector<Position> path;
    for (const Point& point : series_.points) {
      const Measurement* measurement = point.on(device);
      if (measurement == nullptr) continue;
      if (const std::optional<double> seconds = measurement->seconds(transfers)) {
        path.push_back({x_of(point.size), y_of(*seconds)});
      }
    }

    const Pen pen{colour_of(device, hardware_), 2, transfers == Transfers::included};
    svg_.line(path, pen);
    for (const Position position : path) svg_.dot(position, pen);
  }

  void draw_verdicts() const {
    Position at{left(), bottom() + 34};
    for (const Device device : compared_devices(series_, hardware_)) {
      at.y += line_height;
      svg_.text(at, verdict(series_, device), {.size = 11, .colour = colour_of(device, hardware_)});
    }
  }

  Svg& svg_;
  Position corner_;
  const Series& series_;
  const Hardware& hardware_;
  LogRange sizes_;
  LogRange times_;
};

}  // namespace devsel::detail::bench
