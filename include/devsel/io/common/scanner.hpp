#pragma once

#include <cstddef>
#include <string_view>

namespace devsel::detail::io {

/// Moves through a header's text, token by token.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_{text} {}

  std::string_view rest() const { return rest_; }

  /// The next `count` bytes, or all that are left.
  std::string_view take_bytes(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_digits() { return take_bytes(rest_.find_first_not_of("0123456789")); }

  /// Steps over `token` if it comes next, and returns whether it did.
  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void skip_spaces() { take_bytes(rest_.find_first_not_of(" \t\r\n")); }

  // The following functions skip leading spaces.

  bool next_is(std::string_view token) {
    skip_spaces();
    return rest_.starts_with(token);
  }

  bool accept(std::string_view token) {
    skip_spaces();
    return take(token);
  }

  bool is_at_end() {
    skip_spaces();
    return rest_.empty();
  }

 private:
  std::string_view rest_;
};

}  // namespace devsel::detail::io
