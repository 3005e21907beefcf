#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

// Parses one cell as a number. std::from_chars does the conversion, since it ignores the locale.

#include <devsel/core/dtype.hpp>

namespace devsel::detail::io::csv {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// `marks` are those that the options add.
inline bool is_missing(std::string_view cell, std::span<const std::string> marks) {
  constexpr std::string_view spellings[] = {"",     "NA",   "N/A",  "n/a", "#N/A",
                                            "<NA>", "NULL", "null", "None"};
  return std::ranges::count(spellings, cell) + std::ranges::count(marks, cell) > 0;
}

inline bool is_true(std::string_view cell) {
  return cell == "True" || cell == "TRUE" || cell == "true";
}

inline bool is_boolean(std::string_view cell) {
  return is_true(cell) || cell == "False" || cell == "FALSE" || cell == "false";
}

constexpr char other_mark(char decimal) { return decimal == '.' ? ',' : '.'; }

/// As std::from_chars, except that all of the text must be the number.
template <class T>
std::errc parse_all(std::string_view text, T& value) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(end - text.size(), end, value);
  return stop == end ? error : std::errc::invalid_argument;
}

inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline std::string_view take_digits(std::string_view& text) {
  const std::string_view run{text.begin(), std::ranges::find_if_not(text, is_digit)};
  text.remove_prefix(run.size());
  return run;
}

/// Consumes the digits before the decimal mark. Returns nothing if they are grouped, but not in
/// thousands.
inline std::optional<std::string> take_whole_part(std::string_view& text, char decimal) {
  // The last three are a curly apostrophe, a no-break space and a narrow no-break space.
  constexpr std::string_view group_marks[] = {",",        ".",           " ", "'", "\xE2\x80\x99",
                                              "\xC2\xA0", "\xE2\x80\xAF"};

  std::string whole{take_digits(text)};
  if (text.empty() || text.front() == decimal) return whole;

  const auto comes_next = [&](std::string_view mark) { return text.starts_with(mark); };
  const auto* mark = std::ranges::find_if(group_marks, comes_next);
  if (mark == std::end(group_marks)) return whole;
  if (whole.empty() || whole.size() > 3 || whole.front() == '0') return {};

  while (take_prefix(text, *mark)) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return {};
    whole += group;
  }
  return whole;
}

/// Rewrites the cell in the form that std::from_chars accepts, its "plain spelling". Returns
/// nothing if it is not a number with this decimal mark.
inline std::optional<std::string> normalize_number(std::string_view cell, char decimal) {
  constexpr std::string_view minus_sign = "\xE2\x88\x92";

  if (is_boolean(cell)) return is_true(cell) ? "1" : "0";

  const bool is_negative = take_prefix(cell, "-") || take_prefix(cell, minus_sign);
  if (!is_negative) take_prefix(cell, "+");
  if (cell.starts_with('-')) return {};

  const std::optional<std::string> whole = take_whole_part(cell, decimal);
  if (!whole || cell.starts_with(other_mark(decimal))) return {};

  std::string plain = is_negative ? '-' + *whole : *whole;
  if (decimal == ',' && take_prefix(cell, ",")) {
    // A comma that lacks a digit on either side is more likely a separator.
    if (whole->empty() || cell.empty() || !is_digit(cell.front())) return {};
    plain += '.';
  }
  plain += cell;

  double value = 0;
  if (parse_all(plain, value) == std::errc::invalid_argument) return {};
  return plain;
}

/// Whether the cell is a number with either decimal mark.
inline bool is_number(std::string_view cell) {
  return normalize_number(cell, '.') || normalize_number(cell, ',');
}

/// For a number that is out of a float's range, whether it underflows rather than overflows.
inline bool is_tiny(std::string_view plain) {
  take_prefix(plain, "-");
  const std::string_view digits = plain.substr(0, plain.find_first_of("eE"));
  const auto point = static_cast<double>(std::min(digits.find('.'), digits.size()));
  const auto leading = static_cast<double>(digits.find_first_not_of("0."));

  plain.remove_prefix(std::min(digits.size() + 1, plain.size()));
  take_prefix(plain, "+");
  double exponent = 0;
  if (parse_all(plain, exponent) == std::errc::result_out_of_range) return plain.starts_with('-');
  return point - leading + exponent < 0;
}

/// Returns the T that is nearest to the number, or nothing if the number is too large.
template <FloatingPoint T>
std::optional<T> value_of(std::string_view plain) {
  T value = plain.starts_with('-') ? -T{0} : T{0};
  const std::errc error = parse_all(plain, value);

  // std::from_chars also reports underflow, which is only rounding.
  const bool underflows = error == std::errc::result_out_of_range && is_tiny(plain);
  if (error == std::errc{} || underflows) return value;
  return {};
}

/// Returns the T that exactly equals a number such as 12, 12.0 or 1.2e1. It shifts the decimal
/// point in the text, because converting through a float would round.
template <std::integral T>
std::optional<T> value_of(std::string_view plain) {
  const bool is_negative = take_prefix(plain, "-");
  std::string number{take_digits(plain)};
  const std::string_view fraction = take_prefix(plain, ".") ? take_digits(plain) : "";
  number += fraction;
  if (number.empty()) return {};
  if (number.find_first_not_of('0') == std::string::npos) return T{0};

  int exponent = 0;
  if (take_prefix(plain, "e") || take_prefix(plain, "E")) {
    take_prefix(plain, "+");
    if (parse_all(plain, exponent) != std::errc{}) return {};
  }

  std::int64_t zeros = exponent - std::ssize(fraction);
  for (; number.ends_with('0'); ++zeros) number.pop_back();
  if (zeros < 0 || zeros > std::numeric_limits<T>::digits10) return {};
  number.append(static_cast<std::size_t>(zeros), '0');

  T value{};
  if (parse_all(is_negative ? '-' + number : number, value) != std::errc{}) return {};
  return value;
}

}  // namespace devsel::detail::io::csv
