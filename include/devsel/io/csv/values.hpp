#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <devsel/core/dtype.hpp>
#include <devsel/core/format.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/csv/cells.hpp>
#include <devsel/io/csv/columns.hpp>
#include <devsel/io/csv/decimal.hpp>
#include <devsel/io/csv/header.hpp>
#include <devsel/io/csv/number.hpp>
#include <devsel/io/csv/options.hpp>
#include <devsel/io/csv/rows.hpp>
#include <devsel/io/csv/source.hpp>
#include <devsel/io/csv/totals.hpp>

// Reading the data's cells, all with one decimal mark.

namespace devsel::detail::io::csv {

template <Number T>
class ValueReader {
 public:
  ValueReader(const Table& table, const Columns& columns, const Options& options,
              const Source& source)
      : table_{table},
        columns_{columns},
        options_{options},
        source_{source},
        decimal_{options.decimal ? *options.decimal : find_decimal(table, columns, source)},
        has_groups_{options.decimal.has_value()} {}

  /// Writes the values row by row, and returns the part of `out` that they fill.
  std::span<T> read(std::span<T> out) {
    std::size_t count = 0;
    const std::size_t width = table_.first.cells.size();
    // A blank line is the empty row of a file of one column, unless that file writes "" for one.
    const bool may_have_gaps = options_.empty_rows != EmptyRows::skip &&
                               (width > 1 || !contains(table_.first.onward, "\"\""));
    std::vector<std::string_view> gaps;  // The empty rows since the last row of data.

    Row last;
    RowReader reader = table_.rows();
    for (Row row; reader.next_even_if_empty(row);) {
      if (row.is_empty()) {
        if (may_have_gaps && row.cells.size() == width) gaps.push_back(row.onward);
        continue;
      }
      if (row.cells.size() != width) reject_width(row);
      for (const std::string_view gap : gaps) {
        if (!options_.empty_rows) reject_empty_row(gap);
        for (const std::size_t column : columns_) out[count++] = missing_value(gap, column);
      }
      gaps.clear();

      for (const std::size_t column : columns_) out[count++] = value(row.cells[column], column);
      std::swap(row, last);
    }
    if (doubt_ && !has_groups_ && !shows_groups(table_, decimal_)) doubt_->reject(source_);
    reject_if_totals<T>(last, out.first(count), columns_.size(), source_);
    return out.first(count);
  }

 private:
  T value(std::string_view cell, std::size_t column) {
    if (std::ranges::count(options_.missing, cell) > 0) return missing_value(cell, column);
    if (decimal_ == '.' || !has_mark(cell)) {
      if (T number{}; parse_all(cell, number) == std::errc{}) return number;
    }
    return is_missing(cell, {}) ? missing_value(cell, column) : normalized_value(cell, column);
  }

  T missing_value(std::string_view cell, std::size_t column) const {
    if constexpr (FloatingPoint<T>) {
      return std::numeric_limits<T>::quiet_NaN();
    } else {
      source_.reject(cell, column,
                     fmt::format("the value is missing, and {} has no NaN; load the file as float "
                                 "or double",
                                 dtype_of<T>));
    }
  }

  T normalized_value(std::string_view cell, std::size_t column) {
    const std::optional<std::string> plain = normalize_number(cell, decimal_);
    if (!plain) reject_text(cell, column);

    // In a file with decimal points, 1,234 may be a mistake, unless a cell like 1,234.5 shows that
    // commas separate thousands.
    if (!has_groups_ && contains(cell, other_mark(decimal_))) {
      has_groups_ = !normalize_number(cell, other_mark(decimal_));
      if (!doubt_) doubt_ = AmbiguousCell{cell, column};
    }

    const std::optional<T> number = value_of<T>(*plain);
    if (!number) {
      source_.reject(cell, column, fmt::format("{} cannot hold {}", dtype_of<T>, excerpt(cell)));
    }
    return *number;
  }

  [[noreturn]] void reject_text(std::string_view cell, std::size_t column) const {
    if (is_number(cell)) {
      source_.reject(cell, column,
                     fmt::format("{} is not a number where the decimal mark is '{}'; a file must "
                                 "keep to one",
                                 excerpt(cell), decimal_));
    }

    const Row& first = table_.first;
    std::string advice = "if it marks a missing value, add it to .missing";
    if (is_header(first)) {
      advice += fmt::format("; if its line is the header, set .header = {}",
                            source_.line_of(first.onward));
    }
    if (columns_.size() > 1 && !is_value(first.cells[column], first)) {
      advice += table_.header ? "; otherwise leave text out with .columns"
                              : "; otherwise add a header, and leave text out with .columns";
    }
    if (cell.starts_with('"')) advice = "its quote does not close at the end of the cell";
    source_.reject(cell, column, fmt::format("{} is not a number; {}", excerpt(cell), advice));
  }

  [[noreturn]] void reject_empty_row(std::string_view row) const {
    source_.file().reject(
        "line {} is empty, and could be a spacer or missing values; set .empty_rows to "
        "EmptyRows::skip, or to EmptyRows::keep{}",
        source_.line_of(row), FloatingPoint<T> ? "" : " and load the file as float or double");
  }

  [[noreturn]] void reject_width(const Row& row) const {
    const std::size_t width = table_.first.cells.size();
    source_.reject(row.onward, std::min(row.cells.size(), width),
                   fmt::format("the row has {} cells, and line {} has {}", row.cells.size(),
                               source_.line_of(table_.first.onward), width));
  }

  const Table& table_;
  const Columns& columns_;
  const Options& options_;
  const Source& source_;
  char decimal_;
  bool has_groups_;  ///< Whether the other mark is known to group thousands.
  std::optional<AmbiguousCell> doubt_;
};

}  // namespace devsel::detail::io::csv
