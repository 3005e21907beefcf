#include <devsel/platform/encoding.hpp>

#include <algorithm>
#include <string>
#include <utility>

#include "support/catch.hpp"

namespace devsel::test::encoding_test {

using detail::platform::append_as_utf8;
using namespace std::string_literals;

TEST_CASE("an encoding has the same name and meaning on every system", "[platform]") {
  const auto decoded = [](const std::string& bytes, const std::string& encoding) {
    std::string text;
    CHECK(append_as_utf8(bytes, encoding, text) == true);
    return text;
  };

  // The bytes are from Python's codecs.
  CHECK(decoded("\x80", "windows-1252") == "\u20AC");
  CHECK(decoded("\xA4", "ISO-8859-15") == "\u20AC");
  CHECK(decoded("\xE9", "latin1") == "\u00E9");
  CHECK(decoded("\x8E", "MACINTOSH") == "\u00E9");
  CHECK(decoded("\xFF", "CP1251") == "\u044F");
  CHECK(decoded("\xD1", "KOI8-R") == "\u044F");
  CHECK(decoded("\x95\x5C", "Shift_JIS") == "\u8868");
  CHECK(decoded("\xC9\xBD", "EUC-JP") == "\u8868");
  CHECK(decoded("\xB1\xED", "GBK") == "\u8868");
  CHECK(decoded("\xAA\xED", "BIG5") == "\u8868");
  CHECK(decoded("\xC7\xA5", "EUC-KR") == "\uD45C");
  CHECK(decoded("\xD8\x3D\xDE\x00"s, "UTF-16BE") == "\U0001F600");
  CHECK(decoded("\x00\xF6\x01\x00"s, "UTF-32LE") == "\U0001F600");
}

TEST_CASE("decoding stops on the line of the first bad byte", "[platform]") {
  for (const auto& [bytes, encoding] : {std::pair{"a\nb\nc\xFF\nd\n"s, "UTF-8"},
                                        {"a\nb\nc\x95"s, "Shift_JIS"},
                                        {"\n\0\n\0\x00\xDC\n\0"s, "UTF-16LE"},
                                        {"\n\0\n\0a"s, "UTF-16LE"},
                                        {"\n\0\0\0\n\0\0\0\0\0\x11\0"s, "UTF-32LE"}}) {
    CAPTURE(bytes);
    std::string text;
    CHECK(append_as_utf8(bytes, encoding, text) == false);
    CHECK(std::ranges::count(text, '\n') == 2);
  }
}

TEST_CASE("an encoding that does not exist is told from bad bytes", "[platform]") {
  for (const char* encoding : {"runes", "CP1", "CP4294968548"}) {
    std::string text;
    CHECK_FALSE(append_as_utf8("a", encoding, text).has_value());
  }
}

}  // namespace devsel::test::encoding_test
