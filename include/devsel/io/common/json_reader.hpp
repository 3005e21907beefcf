#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <devsel/core/environment.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/scanner.hpp>
#include <devsel/io/common/text.hpp>

namespace devsel::detail::io {

/// Reads the JSON in a file's header value by value, as the caller expects them. It builds no
/// tree, so what the caller skips costs no memory.
class JsonReader {
 public:
  /// Far more than any header needs, and far less than would overflow the stack.
  static constexpr int max_depth = 64;

  JsonReader(const InputFile& file, std::string_view text)
      : file_{file}, text_{text}, size_{text.size()} {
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
    if (!text_.accept("\"")) expected("a string");
    std::string value;
    while (!text_.take("\"")) {
      if (text_.rest().empty() || static_cast<unsigned char>(text_.rest().front()) < 0x20) {
        expected("the end of the string");
      }
      if (text_.take("\\")) {
        append_utf8(value, escaped_character());
      } else {
        value += text_.take_bytes(1);
      }
    }
    return value;
  }

  std::string_view number() {
    text_.skip_spaces();
    const std::string_view start = text_.rest();
    text_.take("-");
    if (!text_.take("0")) digits();
    if (text_.take(".")) digits();
    if (text_.take("e") || text_.take("E")) {
      if (!text_.take("+")) text_.take("-");
      digits();
    }
    return start.substr(0, start.size() - text_.rest().size());
  }

  std::int64_t whole_number() {
    const std::string_view text = number();
    const std::optional<std::int64_t> value = parse_integer(text);
    if (!value || *value < 0) {
      file_.reject("the header has {} where a size from 0 to 2^63 - 1 belongs", excerpt(text));
    }
    return *value;
  }

  bool next_is(std::string_view token) { return text_.next_is(token); }
  bool accept_null() { return text_.accept("null"); }

  std::optional<bool> accept_flag() {
    if (text_.accept("true")) return true;
    return text_.accept("false") ? std::optional{false} : std::nullopt;
  }

  void skip_value() {
    if (accept_null() || accept_flag().has_value()) return;

    if (text_.next_is("{")) {
      object([&](const std::string& /*key*/) { skip_value(); });
    } else if (text_.next_is("[")) {
      array([&] { skip_value(); });
    } else if (text_.next_is("\"")) {
      string();
    } else {
      number();
    }
  }

  void expect_end() {
    if (!text_.is_at_end()) expected("nothing but spaces");
  }

 private:
  template <class ReadItem>
  void sequence(std::string_view open, std::string_view close, ReadItem read_item) {
    expect(open);
    if (++depth_ > max_depth) file_.reject("the header is nested more than {} deep", max_depth);
    if (!text_.accept(close)) {
      read_item();
      while (text_.accept(",")) read_item();
      expect(close);
    }
    --depth_;
  }

  void digits() {
    if (text_.take_digits().empty()) expected("a number");
  }

  /// Reads the escape sequence after a backslash.
  char32_t escaped_character() {
    constexpr std::string_view letters = R"("\/bfnrt)";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    for (std::size_t i = 0; i < letters.size(); ++i) {
      if (text_.take(letters.substr(i, 1))) return static_cast<char32_t>(meanings[i]);
    }
    if (!text_.take("u")) expected("an escape sequence");

    const char32_t high = code_unit();
    if (!is_surrogate(high)) return high;

    const std::optional<char32_t> code = from_surrogates(high, text_.take("\\u") ? code_unit() : 0);
    if (!code) expected("a whole surrogate pair");
    return *code;
  }

  char32_t code_unit() {
    const std::string_view hex = text_.rest().substr(0, 4);
    std::uint16_t unit = 0;
    const char* stop = std::from_chars(hex.data(), hex.data() + hex.size(), unit, 16).ptr;
    if (stop - hex.data() != 4) expected("four hexadecimal digits");
    text_.take_bytes(4);
    return unit;
  }

  void expect(std::string_view token) {
    if (!text_.accept(token)) expected(json_string(token));
  }

  [[noreturn]] void expected(std::string_view what) const {
    file_.reject("the header is malformed: expected {} at byte {} of its JSON", what,
                 size_ - text_.rest().size());
  }

  const InputFile& file_;
  Scanner text_;
  std::size_t size_;
  int depth_ = 0;
};

}  // namespace devsel::detail::io
