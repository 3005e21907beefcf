#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/core/format.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/csv/cells.hpp>
#include <devsel/io/csv/names.hpp>
#include <devsel/io/csv/number.hpp>
#include <devsel/io/csv/options.hpp>
#include <devsel/io/csv/rows.hpp>
#include <devsel/io/csv/source.hpp>

// Distinguishes titles, the header and the data. A row is skipped only if it cannot be a data row
// with a mistake in it.

namespace devsel::detail::io::csv {

/// The table's separator, its header if it has one, and where its data starts.
struct Table {
  char separator;
  std::optional<Row> header;
  Row first;                   ///< The first data row. Every later row must have as many cells.
  bool has_row_names = false;  ///< If so, the first column is not data.

  RowReader rows() const { return {first.onward, separator}; }

  /// An upper bound on the number of rows. It is exact if each line is one row.
  std::size_t most_rows() const {
    const std::string_view text = first.onward;
    std::size_t lines = 1;
    for (std::size_t at = 0; at + 1 < text.size(); ++at) {
      if (breaks_line(&text[at])) ++lines;
    }
    // Each cell takes at least a byte. This bound is tighter for a wide row followed by many empty
    // lines.
    return std::min(lines, text.size() / first.cells.size());
  }
};

/// Whether the rows have the same columns, apart from empty ones at the end.
inline bool have_same_columns(const Row& one, const Row& other) {
  return one.extent() <= other.cells.size() && other.extent() <= one.cells.size();
}

/// Returns the row that best shows the table's width. Among the rows with the same columns as the
/// first all-numeric row, it is the one with the most numbers.
inline const Row& typical_row(const std::vector<Row>& rows) {
  const auto data = std::ranges::find_if(rows, is_data);
  const auto merit = [&](const Row& row) {
    const bool is_eligible = data == rows.end() || have_same_columns(row, *data);
    return is_eligible ? std::ranges::count_if(row.cells, is_number) : -1;
  };
  // Search from the end, so that a title does not win a tie.
  return *std::ranges::max_element(rows.rbegin(), rows.rend(), {}, merit);
}

/// Spreadsheets pad a title with empty cells to the table's width.
inline bool is_title(const Row& row, const Row& typical) {
  if (is_data(row)) return false;
  return !have_same_columns(row, typical) || (row.filled() == 1 && typical.filled() > 1);
}

/// Throws an error for a row above the data that is not clearly a header.
[[noreturn]] inline void reject_ambiguous_header(const Row& row, std::string_view doubt,
                                                 const Source& source) {
  const std::size_t column = first_text(row);
  source.reject(row.cells[column], column,
                fmt::format("{} is not a number, and {}; if the data starts below it, set "
                            ".header = {}",
                            excerpt(row.cells[column]), doubt, source.line_of(row.onward)));
}

/// Returns the header's index in `rows`, or nothing if the data starts in the first row.
inline std::optional<std::size_t> find_header(const std::vector<Row>& rows, char separator,
                                              const Options& options, const Source& source) {
  const Row& typical = typical_row(rows);
  std::size_t place = 0;
  for (; &rows[place] != &typical && !is_data(rows[place]); ++place) {
    const Row& next = rows[place + 1];
    if (is_comment(rows[place]) && (is_comment(next) || is_header(next))) continue;
    if (has_names(next, options.columns) && is_title(rows[place], typical)) continue;
    if (has_row_names(Rows{rows}.subspan(place), separator)) return place;

    const Row bare = uncommented(rows[place], typical.cells.size(), separator, options);
    if (is_title(bare, typical)) continue;
    if (is_header(bare) || has_names(bare, options.columns)) return place;
    if (!is_title(rows[place], typical)) break;
  }

  const Rows rest = Rows{rows}.subspan(place);
  const Row& row = rest.front();
  if (is_header(row) || has_names(row, options.columns) || has_boolean_names(rest)) return place;
  if (const std::size_t text = first_text(row); text < row.cells.size()) {
    // No header line would help a whole column of text, which the value reader reports.
    if (place == 0 && rows.size() > 1 && first_text(rows[1]) == text) return {};
    reject_ambiguous_header(row, "its line could be a header or bad data", source);
  }

  const Verdict verdict = judge_values(rest);
  if (verdict == Verdict::header) return place;
  if (place > 0 && verdict == Verdict::data) {
    reject_ambiguous_header(
        rows[place - 1], "its line, which does not name each column, could be a title or bad data",
        source);
  }
  if (verdict == Verdict::unclear) {
    source.reject(
        row.onward, 0,
        fmt::format("{} could be names or data; set .header = {} for names, or {} for data",
                    excerpt(row.line()), source.line_of(row.onward),
                    place == 0 ? 0 : source.line_of(rows[place - 1].onward)));
  }
  return {};
}

/// `text` starts at the header's line, if the options give one.
inline Table find_table(std::string_view text, char separator, const Options& options,
                        const Source& source) {
  const std::vector<Row> rows = first_rows(text, separator, options);
  const int header_line = options.header.value_or(0);
  if (header_line > 0 && (rows.empty() || rows.front().onward.data() != text.data())) {
    source.file().reject(".header is line {}, which is empty or past the end", header_line);
  }
  if (rows.empty()) source.file().reject("it has no rows of numbers");

  std::optional<std::size_t> place;
  if (header_line > 0) place = 0;
  if (!options.header) place = find_header(rows, separator, options, source);
  if (!place) return {separator, {}, rows.front()};

  const std::size_t width = typical_row(rows).cells.size();
  Row header = uncommented(rows[*place], width, separator, options);
  Row first = header;
  RowReader reader{header.onward, separator};
  if (!reader.next(first) || !reader.next(first)) {
    source.file().reject("it has no rows of numbers after line {}", source.line_of(header.onward));
  }
  if (has_row_names(Rows{rows}.subspan(*place), separator)) {
    header.cells.insert(header.cells.begin(), header.onward.substr(0, 0));
    return {separator, header, first, true};
  }
  if (have_same_columns(header, first)) return {separator, header, first};
  if (header_line > 0) return {separator, {}, first};  // The line is only a title.

  source.reject(
      first.onward, std::min(header.cells.size(), first.cells.size()),
      fmt::format("the row has {} cells, and the header on line {} has {}", first.cells.size(),
                  source.line_of(header.onward), header.cells.size()));
}

}  // namespace devsel::detail::io::csv
