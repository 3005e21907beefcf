#pragma once

#include <cstddef>
#include <string_view>

namespace devsel::detail::cpu {

/// Removes from `text` everything up to and including the first `separator`, and returns what
/// came before it. With no separator, that is all of `text`.
constexpr std::string_view take_until(char separator, std::string_view& text) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(field.size());
  if (!text.empty()) text.remove_prefix(1);
  return field;
}

constexpr std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

}  // namespace devsel::detail::cpu
