#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <devsel/bench/output/chart.hpp>
#include <devsel/bench/output/panel.hpp>
#include <devsel/bench/output/svg.hpp>
#include <devsel/bench/output/wording.hpp>
#include <devsel/bench/report.hpp>

namespace devsel {
namespace detail::bench {

/// Draws the title, the hardware and the legend. Returns the y coordinate at which they end.
inline double draw_legend(Svg& svg, const Report& report) {
  constexpr double left = 16;
  constexpr std::size_t columns = 135;
  const Hardware& hardware = report.hardware;

  double y = 28;
  svg.text({left, y}, "Median time per call (lower is faster)",
           {.size = 16, .colour = "#111111", .is_bold = true});
  y += 6;

  const auto key = [&](const Pen& pen, std::string_view meaning) {
    y += Panel::line_height;
    svg.line({{left, y - 4}, {left + 24, y - 4}}, pen);
    svg.text({left + 32, y}, meaning);
  };
  for (const Device device : hardware.devices) {
    const std::string_view colour = colour_of(device, hardware);
    key({colour}, fmt::format("{}: {}", device, hardware.describe(device)));

    const auto is_timed = [&](const Series& series) { return has_transfer_times(series, device); };
    if (std::any_of(report.series.begin(), report.series.end(), is_timed)) {
      key({.colour = colour, .is_dashed = true}, fmt::format("{} with transfers", device));
    }
  }

  for (const std::string& note : hardware.notes) {
    for (const std::string_view line : wrapped(note, columns)) {
      y += Panel::line_height;
      svg.text({left, y}, line);
    }
  }
  return y + Panel::line_height;
}

}  // namespace detail::bench

namespace bench {

DEVSEL_INLINE std::string to_svg(const Report& report) {
  using detail::bench::Panel;

  detail::bench::Svg svg;
  double bottom = detail::bench::draw_legend(svg, report);
  const double height = Panel::height(report.hardware);

  for (std::size_t i = 0; i < report.series.size(); ++i) {
    const bool starts_row = i % 2 == 0;
    if (starts_row) bottom += height;
    const detail::bench::Position corner{starts_row ? 0 : Panel::width, bottom - height};
    Panel{svg, corner, report.series[i], report.hardware}.draw();
  }
  return svg.document(2 * Panel::width, bottom);
}

}  // namespace bench
}  // namespace devsel
