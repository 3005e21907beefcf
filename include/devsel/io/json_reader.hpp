#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <devsel/core/environment.hpp>
#include <devsel/io/input_file.hpp>
#include <devsel/io/text.hpp>

namespace devsel::detail::io {

/// Reads the JSON in a file's header value by value, as the caller expects them. It builds no
/// tree, so what the caller skips costs no memory.
class JsonReader {
 public:
  /// Far more than any header needs, and far less than would overflow the stack.
  static constexpr int max_depth = 64;

  JsonReader(const InputFile& file, std::string_view text)
      : file_{file}, rest_{text}, size_{text.size()} {
    if (!is_utf8(text)) file_.reject("the header is not valid UTF-8");
  }

  /// Calls `read_value(key)` for each member.
  template <class ReadValue>
  void object(ReadValue read_value) {
    std::set<std::string> keys;
    sequence("{", "}", [&] {
      const auto [key, is_new] = keys.insert(string());
      if (!is_new) file_.reject("the header has the key {} twice", excerpt(*key));
      expect(":");
      read_value(*key);
    });
  }

  /// Calls `read_value()` for each element.
  template <class ReadValue>
  void array(ReadValue read_value) {
    sequence("[", "]", read_value);
  }

  std::string string() {
    if (!accept("\"")) expected("a string");
    std::string value;
    while (!take("\"")) {
      if (rest_.empty() || static_cast<unsigned char>(rest_.front()) < 0x20) {
        expected("the end of the string");
      }
      if (take("\\")) {
        append_utf8(value, escaped_character());
      } else {
        value += rest_.front();
        rest_.remove_prefix(1);
      }
    }
    return value;
  }

  std::int64_t whole_number() {
    const std::string_view text = number();
    const std::optional<std::int64_t> value = parse_integer(text);
    if (!value || *value < 0) {
      file_.reject("the header has {} where a size from 0 to 2^63 - 1 belongs", excerpt(text));
    }
    return *value;
  }

  bool accept_null() { return accept("null"); }

  void skip_value() {
    if (accept_null() || accept("true") || accept("false")) return;

    if (rest_.starts_with('{')) {
      object([&](const std::string& /*key*/) { skip_value(); });
    } else if (rest_.starts_with('[')) {
      array([&] { skip_value(); });
    } else if (rest_.starts_with('"')) {
      string();
    } else {
      number();
    }
  }

  void expect_end() {
    skip_spaces();
    if (!rest_.empty()) expected("nothing but spaces");
  }

 private:
  template <class ReadItem>
  void sequence(std::string_view open, std::string_view close, ReadItem read_item) {
    expect(open);
    if (++depth_ > max_depth) file_.reject("the header is nested more than {} deep", max_depth);
    if (!accept(close)) {
      read_item();
      while (accept(",")) read_item();
      expect(close);
    }
    --depth_;
  }

  std::string_view number() {
    skip_spaces();
    const std::string_view start = rest_;
    take("-");
    if (!take("0")) digits();
    if (take(".")) digits();
    if (take("e") || take("E")) {
      if (!take("+")) take("-");
      digits();
    }
    return start.substr(0, start.size() - rest_.size());
  }

  void digits() {
    if (take_all_of("0123456789") == 0) expected("a number");
  }

  /// What follows a backslash.
  char32_t escaped_character() {
    constexpr std::string_view letters = R"("\/bfnrt)";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    for (std::size_t i = 0; i < letters.size(); ++i) {
      if (take(letters.substr(i, 1))) return static_cast<char32_t>(meanings[i]);
    }
    if (!take("u")) expected("an escape sequence");

    const char32_t high = code_unit();
    if (!is_surrogate(high)) return high;

    const char32_t low = high < first_low_surrogate && take("\\u") ? code_unit() : 0;
    if (!is_surrogate(low) || low < first_low_surrogate) expected("a whole surrogate pair");
    return 0x10000 + ((high - first_high_surrogate) << 10) + (low - first_low_surrogate);
  }

  char32_t code_unit() {
    const std::string_view hex = rest_.substr(0, 4);
    std::uint16_t unit = 0;
    const char* stop = std::from_chars(hex.data(), hex.data() + hex.size(), unit, 16).ptr;
    if (stop - hex.data() != 4) expected("four hexadecimal digits");
    rest_.remove_prefix(4);
    return unit;
  }

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::size_t take_all_of(std::string_view characters) {
    const std::size_t count = std::min(rest_.find_first_not_of(characters), rest_.size());
    rest_.remove_prefix(count);
    return count;
  }

  void skip_spaces() { take_all_of(" \t\r\n"); }

  bool accept(std::string_view token) {
    skip_spaces();
    return take(token);
  }

  void expect(std::string_view token) {
    if (!accept(token)) expected(json_string(token));
  }

  [[noreturn]] void expected(std::string_view what) const {
    file_.reject("the header is malformed: expected {} at byte {} of its JSON", what,
                 size_ - rest_.size());
  }

  const InputFile& file_;
  std::string_view rest_;
  std::size_t size_;
  int depth_ = 0;
};

}  // namespace devsel::detail::io
