#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/core/json_string.hpp>

// UTF-8 handling, and quoting of text for error messages.

namespace devsel::detail::io {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

template <class Part>
bool contains(std::string_view text, Part part) {
  return text.find(part) != std::string_view::npos;
}

constexpr bool is_surrogate(char32_t code) { return code >= 0xD800 && code < 0xE000; }
constexpr bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

/// Decodes a surrogate pair. Returns nothing if the two code units do not form a pair.
inline std::optional<char32_t> from_surrogates(char32_t high, char32_t low) {
  constexpr char32_t payload = 0x3FF;
  if ((high & ~payload) != 0xD800 || (low & ~payload) != 0xDC00) return {};
  return 0x10000 + ((high & payload) << 10) + (low & payload);
}

inline void append_utf8(std::string& text, char32_t code) {
  constexpr char32_t lead_bits[] = {0x00, 0xC0, 0xE0, 0xF0};
  int continuations = 0;
  for (const char32_t limit : {U'\x80', U'\x800', U'\x10000'}) {
    if (code >= limit) ++continuations;
  }

  text += static_cast<char>(lead_bits[continuations] | (code >> (6 * continuations)));
  for (int shift = 6 * (continuations - 1); shift >= 0; shift -= 6) {
    text += static_cast<char>(0x80 | ((code >> shift) & 0x3F));
  }
}

inline bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text.front());
    std::size_t length = 1;
    char32_t code = lead;
    if (lead >= 0xC0) {
      length = lead >= 0xF0 ? 4 : (lead >= 0xE0 ? 3 : 2);
      code &= 0x7FU >> length;
    }
    if (length > text.size()) return false;
    for (const char byte : text.substr(1, length - 1)) {
      code = (code << 6) | static_cast<char32_t>(byte & 0x3F);
    }

    // Re-encoding the character detects both overlong forms and stray continuation bytes.
    std::string canonical;
    append_utf8(canonical, code);
    if (code > 0x10FFFF || is_surrogate(code) || canonical != text.substr(0, length)) return false;
    text.remove_prefix(length);
  }
  return true;
}

/// Lowers ASCII letters, whatever the locale.
inline std::string lowered(std::string_view text) {
  std::string result{text};
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

/// Quotes and shortens text from a file, so that it fits on one line of an error message.
inline std::string excerpt(std::string_view text) {
  std::size_t length = 120;
  if (text.size() <= length) return json_string(text);

  while (length > 0 && is_continuation(text[length])) --length;
  return json_string(text.substr(0, length)) + "...";
}

}  // namespace devsel::detail::io
