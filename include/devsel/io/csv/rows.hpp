#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/io/csv/options.hpp>

// Splitting text into rows of cells.

namespace devsel::detail::io::csv {

inline constexpr std::string_view no_break_space = "\xC2\xA0";

inline std::string_view trimmed(std::string_view cell) {
  while (!cell.empty()) {
    if (cell.front() == ' ' || cell.front() == '\t') {
      cell.remove_prefix(1);
    } else if (cell.back() == ' ' || cell.back() == '\t') {
      cell.remove_suffix(1);
    } else if (cell.starts_with(no_break_space)) {
      cell.remove_prefix(no_break_space.size());
    } else if (cell.ends_with(no_break_space)) {
      cell.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return cell;
}

struct Row {
  std::string_view onward;               ///< The text from this row to the end of the file.
  std::vector<std::string_view> cells;   ///< Without the quotes and spaces around them.
  std::span<const std::string> missing;  ///< The options' marks. Only `first_rows` sets them.

  /// The line on which the row starts, as it was written.
  std::string_view line() const { return onward.substr(0, onward.find_first_of("\r\n")); }

  /// How many cells are not empty.
  std::ptrdiff_t filled() const {
    return std::ranges::count_if(cells, [](std::string_view cell) { return !cell.empty(); });
  }

  /// How many cells there are, up to the last that is not empty.
  std::size_t extent() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
  }

  /// In a file of one column, CSV writers use "" for a missing value, which is not an empty row.
  bool is_empty() const {
    return extent() == 0 && (cells.size() > 1 || !onward.starts_with("\"\""));
  }
};

/// Splits text into rows. It never fails, so that candidate separators can be tried. A quote that
/// does not enclose a whole cell stays in the cell, which is then not a number.
class RowReader {
 public:
  RowReader(std::string_view text, char separator) : rest_{text}, separator_{separator} {}

  /// Reads the next row that is not empty, and returns whether there was one.
  bool next(Row& row) {
    while (next_even_if_empty(row)) {
      if (!row.is_empty()) return true;
    }
    return false;
  }

  bool next_even_if_empty(Row& row) {
    if (rest_.empty()) return false;

    row.onward = rest_;
    row.cells.clear();
    while (take_bare_cells(row.cells)) {
      row.cells.push_back(trimmed(take_cell()));
      if (!take_separator()) break;
    }
    // The line may end in CR LF, or in the CR CR LF that Python can write on Windows.
    if (row.onward[row.onward.size() - rest_.size() - 1] == '\r') {
      if (rest_.starts_with("\r\n")) rest_.remove_prefix(1);
      if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    }
    return true;
  }

  std::string_view rest() const { return rest_; }

 private:
  static bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }

  bool ends_cell(std::size_t at) const {
    return at == rest_.size() || rest_[at] == separator_ || ends_line(rest_[at]);
  }

  bool is_padding(std::size_t at) const {
    return !ends_cell(at) && (rest_[at] == ' ' || rest_[at] == '\t');
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  /// A fast path that reads cells until one has quotes or spaces. Returns whether the row
  /// continues.
  bool take_bare_cells(std::vector<std::string_view>& cells) {
    if (separator_ == ' ') return true;

    const std::string_view text = rest_;
    const char separator = separator_;
    std::size_t start = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const auto byte = static_cast<unsigned char>(text[at]);
      if (text[at] != separator && byte > '"' && byte < 0x80) continue;
      if (text[at] != separator && !ends_line(text[at])) break;

      cells.emplace_back(text.data() + start, at - start);
      start = at + 1;
      if (text[at] != separator) {
        rest_.remove_prefix(start);
        return false;
      }
    }
    rest_.remove_prefix(start);
    return true;
  }

  std::string_view take_cell() {
    if (separator_ == ' ') skip_spaces();
    while (is_padding(0)) rest_.remove_prefix(1);
    if (rest_.starts_with('"')) {
      if (const auto quoted = take_quoted()) return *quoted;
    }

    std::size_t end = 0;
    while (!ends_cell(end)) ++end;
    const std::string_view cell = rest_.substr(0, end);
    rest_.remove_prefix(end);
    return cell;
  }

  std::optional<std::string_view> take_quoted() {
    std::size_t close = rest_.find('"', 1);
    while (close != std::string_view::npos && rest_.substr(close).starts_with("\"\"")) {
      close = rest_.find('"', close + 2);
    }
    if (close == std::string_view::npos) return {};

    std::size_t end = close + 1;
    while (is_padding(end)) ++end;
    if (!ends_cell(end)) return {};

    const std::string_view cell = rest_.substr(1, close - 1);
    rest_.remove_prefix(end);
    return cell;
  }

  /// Skips the separator or line ending after a cell, and returns whether the row continues.
  bool take_separator() {
    if (separator_ == ' ') {
      skip_spaces();
      if (!ends_cell(0)) return true;
    }
    if (rest_.empty()) return false;

    const bool goes_on = rest_.front() == separator_;
    rest_.remove_prefix(1);
    return goes_on;
  }

  std::string_view rest_;
  char separator_;
};

/// The rows from which the separator and the header are worked out.
inline std::vector<Row> first_rows(std::string_view text, char separator, const Options& options) {
  constexpr std::size_t most_rows = 100;
  constexpr std::size_t enough_rows = 8;  // Where rows are so long that 100 would be slow.
  constexpr std::size_t enough_bytes = 65'536;

  std::vector<Row> rows;
  RowReader reader{text, separator};
  for (Row row; rows.size() < most_rows && reader.next(row);) {
    row.missing = options.missing;
    rows.push_back(row);
    if (rows.size() >= enough_rows && text.size() - reader.rest().size() >= enough_bytes) break;
  }
  return rows;
}

}  // namespace devsel::detail::io::csv
