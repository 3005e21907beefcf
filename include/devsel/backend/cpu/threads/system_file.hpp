#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

namespace devsel::detail::cpu {

/// The start of a file under /proc or /sys; empty when it cannot be read. The whole of
/// /proc/cpuinfo is slow to read on a large machine.
inline std::string read_system_file(const std::string& path, std::size_t most_bytes = 16384) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};

  std::string text(most_bytes, '\0');
  text.resize(std::fread(text.data(), 1, most_bytes, file));
  std::fclose(file);
  return text;
}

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
