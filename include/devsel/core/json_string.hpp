#pragma once

#include <string>
#include <string_view>

#include <devsel/core/format.hpp>

namespace devsel::detail {

/// The text as a JSON string.
inline std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') result += '\\';
    if (static_cast<unsigned char>(byte) < 0x20) {
      result += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      result += byte;
    }
  }
  return result + "\"";
}

}  // namespace devsel::detail
