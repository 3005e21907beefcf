#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/io/csv/number.hpp>
#include <devsel/io/csv/rows.hpp>

// Whether a cell or a row holds values or names.

namespace devsel::detail::io::csv {

inline bool is_value(std::string_view cell, const Row& row) {
  return is_missing(cell, row.missing) || is_number(cell);
}

/// The index of the first cell that is not a value, or the row's width if there is none.
inline std::size_t first_text(const Row& row) {
  std::size_t column = 0;
  while (column < row.cells.size() && is_value(row.cells[column], row)) ++column;
  return column;
}

inline bool is_data(const Row& row) { return first_text(row) == row.cells.size(); }

/// Converts a header cell to a column name, replacing each doubled quote with a single one.
inline std::string name_in(std::string_view cell) {
  std::string name;
  while (!cell.empty()) {
    name += cell.front();
    cell.remove_prefix(cell.starts_with("\"\"") ? 2 : 1);
  }
  return name;
}

/// Whether `names` is not empty and the row contains all of them.
inline bool has_names(const Row& row, const std::vector<std::string>& names) {
  const auto is_in_row = [&](const std::string& name) {
    return std::ranges::find(row.cells, name, name_in) != row.cells.end();
  };
  return !names.empty() && std::ranges::all_of(names, is_in_row);
}

/// Whether the cell opens with a word. "x1" does, and "1x", "$5" and "#DIV/0!" do not.
inline bool is_name(std::string_view cell) {
  const bool is_formula_error =
      cell.starts_with('#') && cell.find_first_of("!?") == cell.size() - 1;
  const std::string_view opening{cell.begin(), std::ranges::find_if(cell, is_digit)};
  const auto is_letter = [&](char byte) {
    // A non-ASCII character before a digit may be a currency symbol or a sign, not a letter.
    if (static_cast<unsigned char>(byte) >= 0x80) return opening == cell;
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
  };
  return !is_formula_error && std::ranges::any_of(opening, is_letter);
}

inline bool is_header(const Row& row) {
  const auto is_written_value = [&](std::string_view cell) {
    return !cell.empty() && is_value(cell, row);
  };
  return std::ranges::any_of(row.cells, is_name) &&
         std::ranges::none_of(row.cells, is_written_value);
}

}  // namespace devsel::detail::io::csv
