#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <string_view>
#include <vector>

#include <devsel/core/format.hpp>
#include <devsel/io/csv/cells.hpp>
#include <devsel/io/csv/number.hpp>
#include <devsel/io/csv/options.hpp>
#include <devsel/io/csv/rows.hpp>
#include <devsel/io/csv/source.hpp>

// Working out what separates the cells.

namespace devsel::detail::io::csv {

/// A score for how well a separator fits the first rows. Members are compared in order.
struct Fit {
  bool finds_names = false;
  std::size_t data_rows = 0;
  std::ptrdiff_t numbers = 0;

  auto operator<=>(const Fit&) const = default;
};

inline Fit fit_of(const std::vector<Row>& rows, const Options& options) {
  Fit fit;
  std::ptrdiff_t numbers_beside_text = 0;
  for (const Row& row : rows) {
    if (has_names(row, options.columns)) fit.finds_names = true;
    if (is_data(row)) {
      ++fit.data_rows;
      fit.numbers += row.filled();
    } else {
      numbers_beside_text += std::ranges::count_if(row.cells, is_number);
    }
  }
  // Numbers in rows with text count only if there are no data rows. Otherwise a year in a title
  // would favour the space as the separator.
  if (fit.data_rows == 0) fit.numbers = numbers_beside_text;
  return fit;
}

/// Whether every cell would be a T, or missing, with this separator.
template <class T>
bool can_read_with(char separator, std::string_view text, const Options& options) {
  const auto can_read = [&](std::string_view cell) {
    for (const char decimal : {options.decimal.value_or('.'), options.decimal.value_or(',')}) {
      const auto plain = normalize_number(cell, decimal);
      if (plain && value_of<T>(*plain)) return true;
    }
    return is_missing(cell, options.missing);
  };

  RowReader reader{text, separator};
  for (Row row; reader.next(row);) {
    if (!std::ranges::all_of(row.cells, can_read)) return false;
  }
  return true;
}

/// "x,y" shows that commas separate. "Weight, kg" may be one name.
inline bool shows_commas(const Row& header) {
  return header.filled() > 1 && !contains(header.line(), ", ");
}

/// Commas and spaces also occur inside numbers, so "1,5" and "1 234" may be one cell or two.
template <class T>
void reject_ambiguous_separator(char separator, std::string_view text, const Options& options,
                                const Source& source) {
  const std::vector<Row> rows = first_rows(text, separator, options);
  const auto data = std::ranges::find_if(rows, is_data);
  if (data == rows.end() || !contains(data->onward, separator)) return;
  if (data != rows.begin()) {
    const Row& header = *(data - 1);
    if (options.columns.size() > 1 && has_names(header, options.columns)) return;
    if (separator == ',' && shows_commas(header)) return;
  }

  for (const char rival : {'\t', ' '}) {
    if (rival == separator || !can_read_with<T>(rival, data->onward, options)) continue;
    source.reject(data->onward, 0,
                  fmt::format("'{0}' could separate the columns or be part of the numbers; set "
                              ".separator = '{0}' if it separates them, and '{1}' if not",
                              separator, rival == ' ' ? " " : "\\t"));
  }
}

/// Detects the separator. Returns a tab for a file of one column, which has no separator.
template <class T>
char find_separator(std::string_view text, const Options& options, const Source& source) {
  if (options.separator) return *options.separator;

  char best = '\t';
  Fit best_fit;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const Fit fit = fit_of(first_rows(text, separator, options), options);
    if (fit <= best_fit) continue;
    best = separator;
    best_fit = fit;
  }
  if (best == ',' || best == ' ') reject_ambiguous_separator<T>(best, text, options, source);
  return best;
}

}  // namespace devsel::detail::io::csv
