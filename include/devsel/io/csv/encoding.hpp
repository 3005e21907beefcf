#pragma once

#include <iconv.h>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include <devsel/core/format.hpp>
#include <devsel/io/common/text.hpp>

namespace devsel::detail::io::csv {

/// A byte-order mark takes precedence over the option.
inline std::string encoding_of(std::string_view bytes, const std::string& option) {
  using namespace std::string_view_literals;
  if (bytes.starts_with(byte_order_mark)) return "UTF-8";
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return "UTF-16";
  return option.empty() ? "UTF-8" : option;
}

/// Appends the bytes to `text` as UTF-8. Stops and returns false at the first that is not valid.
inline bool decode_text(std::string bytes, const std::string& encoding, std::string& text) {
  iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail<Error>("load_csv: this system's iconv lacks the .encoding {}; `iconv -l` lists its names",
                excerpt(encoding));
  }
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> owner{converter,
                                                                                ::iconv_close};
  text.reserve(bytes.size());
  char* in = bytes.data();
  for (std::size_t left = bytes.size(); in != nullptr;) {
    if (left == 0) in = nullptr;  // A last round with no input flushes the converter.
    char buffer[16'384];
    char* out = buffer;
    std::size_t room = sizeof buffer;
    const bool is_valid = ::iconv(converter, &in, &left, &out, &room) != SIZE_MAX || errno == E2BIG;
    text.append(buffer, out);
    if (!is_valid) return false;
  }
  return true;
}

}  // namespace devsel::detail::io::csv
