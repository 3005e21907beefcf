#pragma once

// Windows converts from numbered code pages to UTF-16, and from that to UTF-8.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/core/environment.hpp>
#include <devsel/platform/windows/api.hpp>

namespace devsel::detail::platform {

inline constexpr const char* encoding_names_hint = "name its code page, as in \"CP1252\"";

/// In upper case, with no hyphens or underscores.
inline std::string plain_encoding_name(std::string_view name) {
  std::string plain;
  for (const char letter : name) {
    if (letter == '-' || letter == '_') continue;
    plain += letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  return plain;
}

/// 0 for a name that is not known.
inline unsigned code_page_of(std::string_view name) {
  constexpr std::pair<std::string_view, unsigned> named[] = {
      {"UTF8", win32::utf8_page}, {"LATIN1", 28591}, {"MACINTOSH", 10000}, {"KOI8R", 20866},
      {"SHIFTJIS", 932},          {"EUCJP", 20932},  {"GBK", 936},         {"GB2312", 936},
      {"GB18030", 54936},         {"BIG5", 950},     {"EUCKR", 949}};
  constexpr std::pair<std::string_view, unsigned> numbered[] = {
      {"CP", 0}, {"WINDOWS", 0}, {"ISO8859", 28590}};

  for (const auto& [known, page] : named) {
    if (name == known) return page;
  }
  for (const auto& [prefix, base] : numbered) {
    if (!name.starts_with(prefix)) continue;
    const std::int64_t number = parse_integer(name.substr(prefix.size())).value_or(0);
    if (number > 0 && number <= UINT16_MAX) return base + static_cast<unsigned>(number);
  }
  return 0;
}

inline bool append_wide(std::wstring_view wide, std::string& text) {
  if (wide.empty()) return true;
  if (wide.size() > INT32_MAX / 3) return false;

  const std::size_t start = text.size();
  const auto count = static_cast<int>(wide.size());
  text.resize(start + (3 * wide.size()));
  const int bytes = win32::from_wide(win32::utf8_page, win32::refuse_invalid_units, wide.data(),
                                     count, &text[start], 3 * count, nullptr, nullptr);
  text.resize(start + static_cast<std::size_t>(bytes));
  return bytes > 0;
}

/// A line at a time, since a call that fails does not say where.
inline bool append_code_page(std::string_view bytes, unsigned page, std::string& text) {
  for (std::wstring wide; !bytes.empty();) {
    const std::size_t end = bytes.find_first_of("\r\n");
    const std::string_view line = bytes.substr(0, end == bytes.npos ? end : end + 1);
    if (line.size() > INT32_MAX) return false;
    bytes.remove_prefix(line.size());

    wide.resize(line.size());
    const auto room = static_cast<int>(line.size());
    const int count =
        win32::to_wide(page, win32::refuse_invalid_bytes, line.data(), room, wide.data(), room);
    if (count == 0 || !append_wide({wide.data(), static_cast<std::size_t>(count)}, text)) {
      return false;
    }
  }
  return true;
}

/// UTF-16 and UTF-32, which are not code pages. `width` is 2 or 4.
inline bool append_units(std::string_view bytes, std::size_t width, bool is_big_endian,
                         std::string& text) {
  std::wstring line;
  for (; bytes.size() >= width; bytes.remove_prefix(width)) {
    std::uint32_t unit = 0;
    for (std::size_t i = 0; i < width; ++i) {
      unit = (unit << 8) | static_cast<std::uint8_t>(bytes[is_big_endian ? i : width - 1 - i]);
    }
    if (unit > 0x10'FFFF) return false;
    if (unit > 0xFFFF) {
      line += static_cast<wchar_t>(0xD800 + ((unit - 0x1'0000) >> 10));
      unit = 0xDC00 + (unit & 0x3FF);
    }
    line += static_cast<wchar_t>(unit);
    if ((unit == '\n' || unit == '\r') && !append_wide(std::exchange(line, {}), text)) return false;
  }
  return append_wide(line, text) && bytes.empty();
}

inline std::optional<bool> append_as_utf8(const std::string& bytes, const std::string& encoding,
                                          std::string& text) {
  using namespace std::string_view_literals;
  const std::string name = plain_encoding_name(encoding);
  const bool has_big_mark = bytes.starts_with("\xFE\xFF") || bytes.starts_with("\0\0\xFE\xFF"sv);
  for (const auto& [form, width] : {std::pair{"UTF16"sv, 2U}, std::pair{"UTF32"sv, 4U}}) {
    if (name == form) return append_units(bytes, width, has_big_mark, text);
    if (name == std::string{form} + "LE") return append_units(bytes, width, false, text);
    if (name == std::string{form} + "BE") return append_units(bytes, width, true, text);
  }

  const unsigned page = code_page_of(name);
  if (!win32::is_valid_code_page(page)) return std::nullopt;
  return append_code_page(bytes, page, text);
}

}  // namespace devsel::detail::platform
