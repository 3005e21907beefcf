#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include <devsel/core/format.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/csv/columns.hpp>
#include <devsel/io/csv/header.hpp>
#include <devsel/io/csv/number.hpp>
#include <devsel/io/csv/rows.hpp>
#include <devsel/io/csv/source.hpp>

// Working out the decimal mark.

namespace devsel::detail::io::csv {

inline bool has_mark(std::string_view text) { return contains(text, ',') || contains(text, '.'); }

/// A cell such as 1,234 or 1.234, whose value depends on the decimal mark.
struct AmbiguousCell {
  std::string_view cell;
  std::size_t column;

  [[noreturn]] void reject(const Source& source) const {
    source.reject(cell, column,
                  fmt::format("{} could have decimals or a thousands group; set .decimal to the "
                              "file's decimal mark, '.' or ','",
                              excerpt(cell)));
  }
};

/// The decimal mark with which the cell is a number, if there is just one.
inline std::optional<char> mark_shown_by(std::string_view cell, bool is_read) {
  // A column that is not read may hold any text, and an IP address looks like thousands.
  if (!is_read && std::ranges::count(cell, '.') == 3 && !contains(cell, ',')) return {};

  const bool with_point = normalize_number(cell, '.').has_value();
  if (with_point == normalize_number(cell, ',').has_value()) return {};
  return with_point ? '.' : ',';
}

/// Returns the first mark that a cell of `columns` shows. Failing that, the other columns decide.
inline char find_decimal(const Table& table, const Columns& columns, const Source& source) {
  const std::string_view text = table.first.onward;
  const bool commas_separate = table.separator == ',';
  const bool may_have_marks = commas_separate ? contains(text, '"') : has_mark(text);
  if (!may_have_marks) return '.';

  std::vector<bool> is_read(table.first.cells.size());
  for (const std::size_t column : columns) is_read[column] = true;

  std::set<char> shown_elsewhere;
  std::optional<AmbiguousCell> doubt;
  RowReader reader = table.rows();
  for (Row row; reader.next(row);) {
    // Leave this row for the value reader to report, which gives a more useful error.
    if (row.cells.size() != is_read.size()) return '.';

    for (std::size_t column = 0; column < is_read.size(); ++column) {
      const std::string_view cell = row.cells[column];
      if (!has_mark(cell) || is_missing(cell, table.first.missing)) continue;

      const std::optional<char> mark = mark_shown_by(cell, is_read[column]);
      if (mark && is_read[column]) return *mark;
      if (mark) shown_elsewhere.insert(*mark);
      if (!doubt && is_read[column] && is_number(cell)) doubt = AmbiguousCell{cell, column};
    }
  }
  if (shown_elsewhere.size() == 1) return *shown_elsewhere.begin();
  if (doubt && (!commas_separate || !shown_elsewhere.empty())) doubt->reject(source);
  return '.';
}

/// Whether a cell in any column shows that the other mark separates thousands, as 1,234.5 does.
inline bool shows_groups(const Table& table, char decimal) {
  const auto has_groups = [&](std::string_view cell) {
    return contains(cell, other_mark(decimal)) && mark_shown_by(cell, false) == decimal;
  };
  RowReader reader = table.rows();
  for (Row row; reader.next(row);) {
    if (std::ranges::any_of(row.cells, has_groups)) return true;
  }
  return false;
}

}  // namespace devsel::detail::io::csv
