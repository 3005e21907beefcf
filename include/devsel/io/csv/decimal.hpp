#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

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

/// Returns the decimal mark of the first cell that is a valid number with only one of the two
/// marks.
inline char find_decimal(const Table& table, const Columns& columns, const Source& source) {
  const std::string_view text = table.first.onward;
  const bool commas_separate = table.separator == ',';
  const bool may_have_marks = commas_separate ? contains(text, '"') : has_mark(text);
  if (!may_have_marks) return '.';

  std::optional<AmbiguousCell> doubt;
  RowReader reader = table.rows();
  for (Row row; reader.next(row);) {
    // Leave this row for the value reader to report, which gives a more useful error.
    if (row.cells.size() != table.first.cells.size()) return '.';

    for (const std::size_t column : columns) {
      const std::string_view cell = row.cells[column];
      if (!has_mark(cell)) continue;

      const auto with_point = normalize_number(cell, '.');
      const auto with_comma = normalize_number(cell, ',');
      if (with_point.has_value() != with_comma.has_value()) return with_point ? '.' : ',';
      if (with_point && !doubt) doubt = AmbiguousCell{cell, column};
    }
  }
  if (doubt && !commas_separate) doubt->reject(source);
  return '.';
}

}  // namespace devsel::detail::io::csv
