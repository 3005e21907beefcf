#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/core/format.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/csv/cells.hpp>
#include <devsel/io/csv/header.hpp>
#include <devsel/io/csv/options.hpp>
#include <devsel/io/csv/rows.hpp>
#include <devsel/io/csv/source.hpp>

// Which columns are read, and what they are called.

namespace devsel::detail::io::csv {

/// Column indices, counted from 0.
using Columns = std::vector<std::size_t>;

/// All columns except those at either side that have no name and no value. Such columns come from a
/// trailing separator, or from a table that starts in a spreadsheet's second column.
inline Columns all_columns(const Table& table) {
  const std::size_t width = table.first.cells.size();
  std::size_t begin = width;
  std::size_t end = 0;
  const auto take_in = [&](const Row& row) {
    for (std::size_t column = 0; column < std::min(width, row.cells.size()); ++column) {
      if (row.cells[column].empty()) continue;
      begin = std::min(begin, column);
      end = std::max(end, column + 1);
    }
  };

  if (table.header) take_in(*table.header);
  RowReader reader = table.rows();
  for (Row row; (begin > 0 || end < width) && reader.next(row);) take_in(row);
  if (table.has_row_names) begin = 1;
  if (begin >= end) return {0};

  Columns columns(end - begin);
  std::iota(columns.begin(), columns.end(), begin);
  return columns;
}

inline std::size_t column_named(const std::string& name, const Row& header, const Source& source) {
  const auto& cells = header.cells;
  const auto found = std::ranges::find(cells, name, name_in);
  if (found == cells.end()) {
    source.file().reject(
        "no column is named {}: the header on line {} is {}; if that is not the header, "
        "set .header to the header's line",
        excerpt(name), source.line_of(header.onward), excerpt(header.line()));
  }

  const auto twin = std::ranges::find(std::next(found), cells.end(), name, name_in);
  if (twin != cells.end()) {
    source.reject(*twin, static_cast<std::size_t>(twin - cells.begin()),
                  fmt::format("an earlier column is also named {}", excerpt(name)));
  }
  return static_cast<std::size_t>(found - cells.begin());
}

inline Columns choose_columns(const Table& table, const Options& options, const Source& source) {
  if (options.columns.empty()) return all_columns(table);
  if (!table.header) source.file().reject(".columns gives names, but the file has no header");

  Columns columns;
  for (const std::string& name : options.columns) {
    const std::size_t column = column_named(name, *table.header, source);
    if (column >= table.first.cells.size()) {
      source.reject(table.first.onward, column, "the row ends before this column");
    }
    columns.push_back(column);
  }
  return columns;
}

/// Empty if there is no header.
inline std::vector<std::string> names_of(const Columns& columns, const Table& table) {
  if (!table.header) return {};

  std::vector<std::string> names;
  for (const std::size_t column : columns) {
    const std::string_view cell =
        column < table.header->extent() ? table.header->cells[column] : "";
    names.push_back(name_in(cell));
  }
  return names;
}

}  // namespace devsel::detail::io::csv
