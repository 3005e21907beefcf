#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/io/common/text.hpp>

namespace devsel::detail::io {

/// Decodes a surrogate pair. Returns nothing if the two code units do not form a pair.
inline std::optional<char32_t> from_surrogates(char32_t high, char32_t low) {
  constexpr char32_t payload = 0x3FF;
  if ((high & ~payload) != 0xD800 || (low & ~payload) != 0xDC00) return {};
  return 0x10000 + ((high & payload) << 10) + (low & payload);
}

/// Without a byte-order mark, UTF-16 is detected by the zero byte in its first character.
inline std::optional<std::endian> utf16_order(std::string_view bytes) {
  if (bytes.size() < 2) return {};
  if (bytes.starts_with("\xFF\xFE") || bytes[1] == 0) return std::endian::little;
  if (bytes.starts_with("\xFE\xFF") || bytes[0] == 0) return std::endian::big;
  return {};
}

/// Returns nothing if the UTF-16 is malformed.
inline std::optional<std::string> from_utf16(std::string_view bytes, std::endian order) {
  if (bytes.size() % 2 != 0) return {};

  const auto take_unit = [&] {
    const auto first = static_cast<unsigned char>(bytes[0]);
    const auto second = static_cast<unsigned char>(bytes[1]);
    bytes.remove_prefix(2);
    return static_cast<char32_t>(order == std::endian::big ? first << 8 | second
                                                           : second << 8 | first);
  };

  std::string text;
  text.reserve(bytes.size() / 2);
  while (!bytes.empty()) {
    std::optional<char32_t> code = take_unit();
    if (is_surrogate(*code)) code = from_surrogates(*code, bytes.empty() ? 0 : take_unit());
    if (!code) return {};
    append_utf8(text, *code);
  }
  return text;
}

}  // namespace devsel::detail::io
