#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <span>
#include <string_view>

#include <devsel/core/format.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/csv/rows.hpp>
#include <devsel/io/csv/source.hpp>

// Detects a spreadsheet's row of totals, which would look like data if its label's column is not
// read.

namespace devsel::detail::io::csv {

inline bool is_totals_label(std::string_view cell) {
  constexpr std::string_view labels[] = {"Total", "TOTAL", "total", "Totals",
                                         "Sum",   "SUM",   "sum",   "Grand Total"};
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::find(labels, cell) != std::end(labels);
}

/// Whether some column's last value is the sum of the others.
template <class T>
bool ends_in_a_sum(std::span<const T> values, std::size_t width) {
  constexpr double tolerance = 0.01;  // A spreadsheet sums exact values, but saves rounded ones.

  const std::size_t last_row = values.size() - width;
  for (std::size_t column = 0; column < width; ++column) {
    double sum = 0;
    for (std::size_t at = column; at < last_row; at += width) {
      const auto value = static_cast<double>(values[at]);
      if (!std::isnan(value)) sum += value;
    }
    const auto last = static_cast<double>(values[last_row + column]);
    if (std::abs(last - sum) < tolerance * std::abs(sum)) return true;
  }
  return false;
}

/// The label alone is not enough, since "Total" may be the name of an ordinary row.
template <class T>
void reject_if_totals(const Row& last, std::span<const T> values, std::size_t width,
                      const Source& source) {
  const auto label = std::ranges::find_if(last.cells, is_totals_label);
  if (label == last.cells.end() || !ends_in_a_sum(values, width)) return;

  source.reject(*label, static_cast<std::size_t>(label - last.cells.begin()),
                fmt::format("{} adds up the rows above it; remove its row", excerpt(*label)));
}

}  // namespace devsel::detail::io::csv
