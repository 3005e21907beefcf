#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include <devsel/io/common/text.hpp>
#include <devsel/io/csv/cells.hpp>
#include <devsel/io/csv/number.hpp>
#include <devsel/io/csv/options.hpp>
#include <devsel/io/csv/rows.hpp>

// Headers that are not simply a word for each column. `rows` starts at the candidate.

namespace devsel::detail::io::csv {

using Rows = std::span<const Row>;

/// Whether any cell below the first row passes the test.
template <class Test>
bool any_below(Rows rows, Test test) {
  const auto has_one = [&](const Row& row) { return std::ranges::any_of(row.cells, test); };
  return std::ranges::any_of(rows.subspan(1), has_one);
}

inline bool is_comment(const Row& row) {
  return row.onward.starts_with("# ") && !row.onward.starts_with("# of ");
}

/// Removes the "# " that NumPy writes before a header, unless it is part of a name.
inline Row uncommented(Row row, std::size_t width, char separator, const Options& options) {
  std::string_view& cell = row.cells.front();
  if (!is_comment(row) || std::ranges::count(options.columns, cell) > 0) return row;

  if (separator != ' ' && cell.size() > 1) cell = trimmed(cell.substr(1));
  if (separator == ' ' && row.cells.size() == width + 1) row.cells.erase(row.cells.begin());
  return row;
}

/// R writes a distinct name before each row, and nothing for it in the header. A title can be as
/// wide by chance, so the header must not look like prose.
inline bool has_row_names(Rows rows, char separator) {
  const Row& header = rows.front();
  const bool is_prose =
      separator == ' ' ? !header.onward.starts_with('"') : contains(header.line(), ", ");
  if (is_prose || header.filled() < 2 || !is_header(header)) return false;

  std::set<std::string_view> names;
  bool is_wider = false;
  for (const Row& row : rows.subspan(1)) {
    if (row.cells.size() != header.cells.size() + 1 || is_header(row)) return false;
    if (!names.insert(row.cells.front()).second) return false;
    is_wider = is_wider || !row.cells.back().empty();
  }
  return is_wider;
}

inline bool counts_from(std::size_t number, std::span<const std::string_view> cells) {
  for (const std::string_view cell : cells) {
    if (cell != std::to_string(number++)) return false;
  }
  return true;
}

enum class Verdict { data, header, unclear };

/// Judges a row that could be data. Columns may be named after years, or 0, 1 and so on by pandas.
inline Verdict judge_values(Rows rows) {
  const auto is_whole = [](std::string_view cell) {
    return !cell.empty() && cell.find_first_not_of("-0123456789") == std::string_view::npos;
  };
  const auto is_year = [&](std::string_view cell) {
    return cell.size() == 4 && is_whole(cell) && cell >= "1900" && cell <= "2100";
  };
  if (rows.size() < 2) return Verdict::data;

  const std::span<const std::string_view> cells{rows[0].cells.data(), rows[0].extent()};
  const bool has_index = !cells.empty() && cells.front().empty();
  const auto names = cells.subspan(has_index ? 1 : 0);
  if (names.empty()) return Verdict::data;

  if (counts_from(0, names)) {
    if (has_index) {
      const std::string_view index = rows[1].cells.front();
      return index == "0" || !is_value(index, rows[1]) ? Verdict::header : Verdict::unclear;
    }
    // pandas writes every float with a fraction, so whole numbers below could be of the same kind.
    if (!any_below(rows, is_whole)) return names.size() > 1 ? Verdict::header : Verdict::unclear;
    const bool is_ordinary = names.size() == 1 || counts_from(names.size(), rows[1].cells);
    return is_ordinary ? Verdict::data : Verdict::unclear;
  }
  const bool are_years = names.size() > 1 && std::ranges::all_of(names, is_year);
  return are_years && std::ranges::none_of(rows[1].cells, is_year) ? Verdict::unclear
                                                                   : Verdict::data;
}

/// Whether the row is a header once words such as "true", which no later row has, count as names.
inline bool has_boolean_names(Rows rows) {
  Row words = rows.front();
  std::ranges::replace_if(words.cells, is_boolean, "name");
  return rows.size() > 1 && is_header(words) && !any_below(rows, is_boolean);
}

}  // namespace devsel::detail::io::csv
