#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <devsel/core/format.hpp>
#include <devsel/io/csv_columns.hpp>
#include <devsel/io/csv_header.hpp>
#include <devsel/io/csv_number.hpp>
#include <devsel/io/csv_rows.hpp>
#include <devsel/io/csv_source.hpp>
#include <devsel/io/text.hpp>

// Working out the decimal mark.

namespace devsel::detail::io::csv {

inline bool has_mark(std::string_view text) { return contains(text, ',') || contains(text, '.'); }

/// A cell such as 1,234 or 1.234, whose value depends on the decimal mark.
struct Doubt {
  std::string_view cell;
  std::size_t column;

  [[noreturn]] void reject(const Source& source) const {
    source.reject(cell, column,
                  fmt::format("{} could have decimals or a thousands group; set .decimal to the "
                              "file's decimal mark, '.' or ','",
                              excerpt(cell)));
  }
};

/// The mark of the first cell that is a number with only one of the two.
inline char find_decimal(const Table& table, const Columns& columns, const Source& source) {
  const std::string_view text = table.first.onward;
  const bool commas_separate = table.separator == ',';
  const bool may_have_marks = commas_separate ? contains(text, '"') : has_mark(text);
  if (!may_have_marks) return '.';

  std::optional<Doubt> doubt;
  RowReader reader = table.rows();
  for (Row row; reader.next(row);) {
    // Reading the values will report this row, which says more than a doubt would.
    if (row.cells.size() != table.first.cells.size()) return '.';

    for (const std::size_t column : columns) {
      const std::string_view cell = row.cells[column];
      if (!has_mark(cell)) continue;

      const auto with_point = plain_spelling(cell, '.');
      const auto with_comma = plain_spelling(cell, ',');
      if (with_point.has_value() != with_comma.has_value()) return with_point ? '.' : ',';
      if (with_point && !doubt) doubt = Doubt{cell, column};
    }
  }
  if (doubt && !commas_separate) doubt->reject(source);
  return '.';
}

}  // namespace devsel::detail::io::csv
