#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/core/format.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/platform/encoding.hpp>

namespace devsel::detail::io::csv {

/// A byte-order mark takes precedence over the option.
inline std::string encoding_of(std::string_view bytes, const std::string& option) {
  using namespace std::string_view_literals;
  if (bytes.starts_with(byte_order_mark)) return "UTF-8";
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return "UTF-16";
  return option.empty() ? "UTF-8" : option;
}

/// Appends the bytes to `text` as UTF-8. Returns false, on its line, at the first that is not
/// valid.
inline bool decode_text(std::string bytes, const std::string& encoding, std::string& text) {
  text.reserve(bytes.size());
  const std::optional<bool> is_valid = platform::append_as_utf8(std::move(bytes), encoding, text);
  if (!is_valid.has_value()) {
    fail<Error>("load_csv: this system lacks the .encoding {}; {}", excerpt(encoding),
                platform::encoding_names_hint);
  }
  return *is_valid;
}

}  // namespace devsel::detail::io::csv
