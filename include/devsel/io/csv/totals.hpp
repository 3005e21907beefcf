#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <devsel/backend/common/math.hpp>
#include <devsel/core/format.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/csv/number.hpp>
#include <devsel/io/csv/rows.hpp>
#include <devsel/io/csv/source.hpp>

// Detects a spreadsheet's row of totals or averages, which would look like data if its label's
// column is not read.

namespace devsel::detail::io::csv {

inline bool is_summary_label(std::string_view cell) {
  constexpr std::string_view labels[] = {"total", "totals",  "subtotal", "sum",
                                         "mean",  "average", "averages", "avg"};
  const std::string text = lowered(cell);
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of(" :.", start), text.size());
    if (std::ranges::count(labels, text.substr(start, end - start)) > 0) return true;
  }
  return false;
}

/// Whether `last` holds the sums or the means of the rows `above`. With a known label, one column
/// is enough. Without one, every column must agree, in a way that data rarely does by chance.
template <class T>
bool summarises(std::span<const T> last, std::span<const T> above, bool is_labelled) {
  // A spreadsheet sums exact values, but saves rounded ones.
  const double tolerance = is_labelled ? 0.01 : 0.001;

  int evidence = 0;
  for (std::size_t column = 0; column < last.size(); ++column) {
    double sum = 0;
    double count = 0;
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (std::size_t at = column; at < above.size(); at += last.size()) {
      const auto value = static_cast<double>(above[at]);
      if (math::is_nan(value)) continue;
      sum += value;
      ++count;
      least = std::min(least, value);
      most = std::max(most, value);
    }

    const auto value = static_cast<double>(last[column]);
    const double mean = sum / std::max(count, 1.0);
    const bool is_sum = std::abs(value - sum) < tolerance * std::abs(sum);
    const bool is_mean =
        std::abs(value - mean) < 10 * tolerance * std::min(mean - least, most - mean);
    if (is_labelled && (is_sum || is_mean)) return true;
    if (is_labelled || math::is_nan(value) || count < 3) continue;

    if (!is_sum && !is_mean && (value != least || value != most)) return false;
    if (is_sum && std::abs(sum) > 1.1 * std::max(most, -least)) evidence += 2;
    if (is_mean) ++evidence;
  }
  return evidence >= 2;
}

/// The label alone is not enough, since "Total" may be the name of an ordinary row.
template <class T>
void reject_if_totals(const Row& last, std::span<const T> values, std::size_t width,
                      const Source& source) {
  auto label = std::ranges::find_if(last.cells, is_summary_label);
  const bool is_labelled = label != last.cells.end();
  if (!is_labelled) label = std::ranges::find_if_not(last.cells, is_number);
  if (label == last.cells.end() || last.cells.size() == width) return;

  // A labelled row may be the last of several, such as a total and then an average.
  const std::size_t most_footers =
      std::min<std::size_t>(is_labelled ? 3 : 1, values.size() / width);
  for (std::size_t footers = 1; footers <= most_footers; ++footers) {
    const auto above = values.first(values.size() - (footers * width));
    if (!summarises(values.last(width), above, is_labelled)) continue;
    source.reject(*label, static_cast<std::size_t>(label - last.cells.begin()),
                  fmt::format("{} adds up or averages the rows above it; remove its row, or make "
                              "it the first if it is data",
                              excerpt(*label)));
  }
}

}  // namespace devsel::detail::io::csv
