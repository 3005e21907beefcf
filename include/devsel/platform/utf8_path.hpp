#pragma once

// On Windows, a path's own conversions to and from std::string use a code page that lacks most
// letters.

#include <filesystem>
#include <string>
#include <string_view>

namespace devsel::detail {

inline std::string to_utf8(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

inline std::filesystem::path path_from_utf8(std::string_view text) {
  return std::u8string{text.begin(), text.end()};
}

}  // namespace devsel::detail
