#pragma once

#include <iconv.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

namespace devsel::detail::platform {

inline constexpr const char* encoding_names_hint = "`iconv -l` lists its names";

inline std::optional<bool> append_as_utf8(std::string bytes, const std::string& encoding,
                                          std::string& text) {
  iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> owner{converter,
                                                                                ::iconv_close};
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

}  // namespace devsel::detail::platform
