#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <devsel/core/format.hpp>
#include <devsel/data/progress.hpp>

namespace devsel::detail {

DEVSEL_INLINE std::string progress_line(std::string_view label, std::int64_t done,
                                        std::int64_t total, double seconds) {
  constexpr std::int64_t width = 20;
  const std::int64_t percent = total > 0 ? std::min<std::int64_t>(100, 100 * done / total) : 100;
  const std::string filled(static_cast<std::size_t>(percent * width / 100), '#');
  std::string line =
      fmt::format("{} {:>3}% [{:-<{}}] {}/{}", label, percent, filled, width, done, total);
  if (done == 0 || seconds <= 0) return line;

  const double rate = static_cast<double>(done) / seconds;
  const auto left = static_cast<std::int64_t>(static_cast<double>(total - done) / rate);
  return line + fmt::format("  {:.1f}/s  {:02}:{:02} left", rate, left / 60, left % 60);
}

}  // namespace devsel::detail
