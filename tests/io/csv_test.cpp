#include <devsel/io/csv/csv.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <locale>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv.hpp"

namespace devsel::test::csv_test {

std::string utf16(std::u16string_view text, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    std::string pair = little_endian(unit, 2);
    if (is_big_endian) std::ranges::reverse(pair);
    bytes += pair;
  }
  return bytes;
}

TEST_CASE("CSV gives the clean table however it was saved", "[io]") {
  for (const char* bytes : {
           "a,b\n1.5,-2\n3,4e2\n",
           "a\tb\r\n1.5\t-2\r\n3\t400",
           "a;b\r1,5;-2\r3;4,0E+02\r",
           "a|b\n+1.50|\u22122\n3.|400\n",
           "  a    b\n  1.5  -2 \n  3    400\n",
           "a b\n1,5 -2\n3 400\n",
           "\xEF\xBB\xBF\"a\",\"b\"\n\"1,5\",\"-2\"\n\"3\",\"400\"\n",
           " a , \"b\" \n 1.5 ,\t-2\n3\xC2\xA0,\" 400 \"\n",
           "\n\na,b\n,\n1.5,-2\n \n3,400\n,\n",
           "a,b\r\r\n1.5,-2\r\r\n003,.4E+3\r\r\n",
           "a,b,\n1.5,-2,\n3,400,\n",
           "a,b\n1.5,-2,\n3,400,\n",
           "Results of 2024\nBy site, day, and hour\n\na,b\n1.5,-2\n3,400\n",
           "sep=;\na;b\n1,5;-2\n3;400\n",
           ";Results;\n;;\n;a;b\n;1,5;-2\n;3;400\n",
       }) {
    check_table(bytes, {"a", "b"}, {{1.5, -2}, {3, 400}});
  }
  check_table("1.5,-2\n3,400\n", {}, {{1.5, -2}, {3, 400}});
  check_table("Net mass\n1.5\n3\n", {"Net mass"}, {{1.5}, {3}});
  check_table(",a,b\n0,1.5,-2\n", {"", "a", "b"}, {{0, 1.5, -2}});
  check_table("a:b\n1:2\n", {"a", "b"}, {{1, 2}}, {.separator = ':'});
}

TEST_CASE("a byte-order mark or the option names a CSV file's encoding", "[io]") {
  const Names names{"a\xC3\xA9", "\xF0\x9F\x98\x80"};
  const std::u16string text = u"a\u00E9\t\U0001F600\r\n1\t2\r\n";
  for (const bool is_big_endian : {false, true}) {
    const std::string marked = utf16(u"\uFEFF" + text, is_big_endian);
    check_table(marked, names, {{1, 2}});
    check_table(marked, names, {{1, 2}}, {.encoding = "ISO-8859-1"});
    check_table(utf16(text, is_big_endian), names, {{1, 2}},
                {.encoding = is_big_endian ? "UTF-16BE" : "UTF-16LE"});
  }
  check_table("\xFF\xFE\0\0"s + little_endian('7', 4), {}, {{7}});
  check_table("a,\xB5m\n1,2\n", {"a", "\xC2\xB5m"}, {{1, 2}}, {.encoding = "ISO-8859-1"});
  // This code page holds a letter back in case an accent follows.
  check_table("a,b\n1,NA", {"a", "b"}, {{1, gap}}, {.encoding = "CP1258"});

  std::string many = "\xC2\xB5\n";
  for (int row = 0; row < 50'000; ++row) many += "12\n";
  CHECK(load(many).values.to_vector() == std::vector<double>(50'000, 12));
}

TEST_CASE("CSV never guesses an encoding", "[io]") {
  for (const std::string& bytes :
       {"a,\xB5m\n1,2\n"s, utf16(u"a,b\n1,2\n", false), utf16(u"a,b\n1,2\n", true)}) {
    check_refused(bytes, "set .encoding");
  }
  check_refused("a,b\n1,2\n3,\xE2\x88", "line 3 is not UTF-8");
  check_refused(utf16(u"\uFEFFa,b\n1,2\n", false) + "1", "line 3 is not UTF-16");
  check_refused(utf16(u"\uFEFFa,\U0001F600", false).substr(0, 8), "line 1 is not UTF-16");
  CHECK_ERROR(Error, "lacks the .encoding \"runes\"", load("1", {.encoding = "runes"}));
}

TEST_CASE("a CSV file in gzip is read if zlib is built in", "[io]") {
  // From Python's gzip.compress(b"a,b\n1.5,2\n", mtime=0).
  const std::string bytes =
      "\x1F\x8B\x08\x00\x00\x00\x00\x00\x02\x03\x4B\xD4\x49\xE2\x32\xD4"
      "\x33\xD5\x31\xE2\x02\x00\x12\xC1\x04\xC5\x0A\x00\x00\x00"s;
#ifdef DEVSEL_WITH_ZLIB
  check_table(bytes, {"a", "b"}, {{1.5, 2}});
  check_refused(bytes.substr(0, bytes.size() - 9), "truncated");
#else
  check_refused(bytes, "built without zlib");
#endif
}

TEST_CASE("a missing CSV cell is NaN or for integers an error", "[io]") {
  check_table("a,b,c\n,NA,1\n#N/A,nan,\n", {"a", "b", "c"}, {{gap, gap, 1}, {gap, gap, gap}});
  check_table("1\t\t3\n4\t\t6\n", {}, {{1, gap, 3}, {4, gap, 6}});
  check_table("1;\n2;3\n", {}, {{1, gap}, {2, 3}});
  check_table("a,b\n1,\n", {"a", "b"}, {{1, gap}});
  check_table("a\n1\n\"\"\n\n2\n", {"a"}, {{1}, {gap}, {2}});
  check_refused<std::int32_t>("a,b\n1,2\n3,\n", "line 3, column 2: the value is missing");
}

TEST_CASE("CSV columns are chosen by name and the rest may be text", "[io]") {
  const std::string text =
      "Title\nwho,x,\"y \"\"2\"\"\"\n\"Li, \"\"Bo\"\"\nJr\",1,2\nAl; 5\" Ed,3,4\n";
  check_table(text, {"y \"2\"", "x"}, {{2, 1}, {4, 3}}, {.columns = {"y \"2\"", "x"}});
  check_table("day;x\n1.2.2024;1,5\n", {"x"}, {{1.5}}, {.columns = {"x"}});
  check_table("id,2024\nab,5\n", {"2024"}, {{5}}, {.columns = {"2024"}});

  check_refused(text, "line 3, column 1");
  check_refused(text, "leave text out with .columns");
  check_refused(text + "Cy,x,6\n", "line 6, column 2", {.columns = {"x"}});
  check_refused("a,b\n1,2\n", R"(named "c": the header on line 1 is "a,b")", {.columns = {"c"}});
  check_refused("a,a\n1,2\n", "column 2: an earlier column is also named", {.columns = {"a"}});
  check_refused("1;2\n", "has no header", {.columns = {"a"}});
}

TEST_CASE("a footer does not pass for CSV data when its label is left out", "[io]") {
  const std::string text = "who,x\nAl,1\nBo,\nCy,2\n";
  const CsvOptions options{.columns = {"x"}};
  check_refused(text + "Total,3\n,\n", "line 5, column 1: \"Total\" adds up", options);
  check_refused("Title\n" + text + "The end\n", "line 6, column 2: the row has 1 cells", options);
  check_table(text + "Total,7\n", {"x"}, {{1}, {gap}, {2}, {7}}, options);
  check_table(text + "Di,3\n", {"x"}, {{1}, {gap}, {2}, {3}}, options);
}

TEST_CASE("CSV never guesses between decimals and thousands", "[io]") {
  for (const char* bytes : {"1;1,234\n", "1\t1.234\n", "2.5,\"1,234\"\n", "2,5;1.234\n"}) {
    check_refused(bytes, "line 1, column 2");
    check_refused(bytes, "set .decimal");
  }
  check_table("1;1,234\n", {}, {{1, 1.234}}, {.decimal = ','});
  check_table("1;1,234\n", {}, {{1, 1234}}, {.decimal = '.'});

  check_table("1;1,234\n2;0,125\n", {}, {{1, 1.234}, {2, 0.125}});
  check_table("1;1.234\n2;1.234,5\n", {}, {{1, 1234}, {2, 1234.5}});
  check_table("a,b\n1.234,5.678\n", {"a", "b"}, {{1.234, 5.678}});
  check_table("1 234,5;1'234'567\n", {}, {{1234.5, 1234567}});

  check_refused("1,5;2.5\n", "column 2: \"2.5\" is not a number where the decimal mark is ','");
  check_refused("1;2\n3;12,34,567\n", "line 2, column 2");
}

TEST_CASE("CSV never guesses between one column and two", "[io]") {
  for (const char* bytes : {"1,5\n2,5\n", "x\n1,5\n2\n", "Mass, kg\n1,5\n", "Net sales\n1 234\n"}) {
    check_refused(bytes, "set .separator");
  }
  check_table("1,5\n2,5\n", {}, {{1, 5}, {2, 5}}, {.separator = ','});
  check_table("1,5\n2,5\n", {}, {{1.5}, {2.5}}, {.separator = '\t'});
  check_table("x,y\n1,5\n", {"x", "y"}, {{1, 5}});

  CHECK(load<std::int64_t>("1,5\n2,5\n").values.shape() == Shape{2, 2});
  check_refused<std::int64_t>("1,500\n2,500\n", "set .separator");
}

TEST_CASE("a bad first CSV row does not pass for a header or a title", "[io]") {
  for (const char* row : {"1x;2", "oops;2", "oops;NA", "$1;$2", "#REF!;#REF!", "oops", "1;x;3"}) {
    check_refused(row + "\n3;4\n"s, "set .header = 1");
  }
  check_refused("a;b\noops;oops\n3;4\n", "line 2, column 1: \"oops\" is not a number");
  check_refused("a;b\noops\n3;4\n", "line 2, column 2: the row has 1 cells");
  check_refused("1x\n2\n", "set .header = 1");

  check_table("2023;2024\n3;4\n", {"2023", "2024"}, {{3, 4}}, {.header = 1});
  check_table("Title\n3;4\n", {}, {{3, 4}}, {.header = 1});
  check_refused("2;1;cat;dog\n3;4\n5;6\n", "set .header = 1");
  check_table("2;1;cat;dog\n3;4\n5;6\n", {}, {{3, 4}, {5, 6}}, {.header = 1});
  check_table("1;2\r\n\r\na;b\r\n3;4\r\n", {"a", "b"}, {{3, 4}}, {.header = 3});
  check_refused("a;b\n3;4\n", "line 1, column 1", {.header = 0});
  check_refused("\na;b\n3;4\n", "line 1, which is empty", {.header = 1});
}

TEST_CASE("CSV integers are exact or refused", "[io]") {
  const auto table = load<std::int64_t>("9007199254740993.0;-9223372036854775808;1.20e+1;-0.0\n");
  const std::vector<std::int64_t> expected{9'007'199'254'740'993, INT64_MIN, 12, 0};
  CHECK(table.values.to_vector() == expected);

  for (const char* cell : {"256", "-1", "1.5", "1.00000000000000000001", "1e999999999", "inf"}) {
    check_refused<std::uint8_t>("1;"s + cell, "line 1, column 2: uint8 cannot hold");
  }
}

TEST_CASE("CSV floats round but do not overflow", "[io]") {
  CHECK(load<float>("0.1;1e-60\n").values.to_vector() == std::vector{0.1F, 0.0F});
  CHECK(std::isinf(load<float>("-inf\n").values.item()));
  check_refused<float>("1e39\n", "float32 cannot hold \"1e39\"");

  const std::string zeros(400, '0');
  for (const std::string& tiny :
       {"1e-400"s, "12.5E-99999"s, "0." + zeros + "1e+9", "1e-1" + zeros}) {
    CHECK(load<double>(tiny + "\n").values.item() == 0);
    CHECK(std::signbit(load<double>("-" + tiny + "\n").values.item()));
  }
  for (const std::string& huge : {"0.01e+400"s, "1" + zeros, "-1" + zeros + "e-9", "1e1" + zeros}) {
    check_refused<double>(huge + "\n", "float64 cannot hold");
  }
  CHECK(load<float>("1e-45\n").values.item() == 0x1p-149F);
}

TEST_CASE("a bad CSV file is rejected with its cause", "[io]") {
  check_refused("", "it is empty");
  check_refused(" \n\n", "no rows of numbers");
  check_refused("a,b\n", "no rows of numbers after line 1");
  check_refused("<html>404</html>", "HTML");
  check_refused("version https://git-lfs.github.com/spec/v1\n", "Git LFS");
  check_refused("PK\3\4 [Content_Types].xml", "Excel workbook");
  check_refused("a,b\n1,2\n\0"s, "line 3 has a zero byte");
  check_refused("a,\xB5m\n1,2\n", "line 1 is not UTF-8");

  check_refused("a,b\r\n1,2\r\n3\r\n", "line 3, column 2: the row has 1 cells, and line 2 has 2");
  check_refused("a,b\r1,2\r3,4,5\r", "line 3, column 3: the row has 3 cells");
  check_refused("a,b\n1.5,2\na,b\n3,4\n", "line 3, column 1: \"a\" is not a number");
  check_refused("a,b\nm,kg\n1.5,2\n", "line 2, column 1: \"m\" is not a number");
  check_refused("a,b\n1,2\n3,\"4\n", "quote does not close");
  for (const char* cell : {"5%", "+-5", "0x10", "1.2.3", "1 2", "-", "1e"}) {
    check_refused("a;b\n1;2\n3;"s + cell, "line 3, column 2: \""s + cell + "\" is not a number");
  }
}

TEST_CASE("CSV is read the same under a locale with decimal commas", "[io]") {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale outer = std::locale::global({std::locale::classic(), new Commas});
  check_table("a,b\n1.125,+2.5\n", {"a", "b"}, {{1.125, 2.5}});
  check_table("a;b\n1,125;2,5\n", {"a", "b"}, {{1.125, 2.5}});
  std::locale::global(outer);
}

TEST_CASE("CSV options that make no sense are errors", "[io]") {
  CHECK_ERROR(Error, ".separator cannot be", load("1", {.separator = '.'}));
  CHECK_ERROR(Error, ".decimal must be", load("1", {.decimal = ';'}));
  CHECK_ERROR(Error, ".header must be", load("1", {.header = -1}));
}

/// Writes tables in one form, which the seed picks.
class RandomForm {
 public:
  explicit RandomForm(unsigned seed) : random_{seed} {}

  std::size_t below(std::size_t count) { return random_() % count; }

  std::string cell(double value) {
    if (std::isnan(value)) return separator_ == ' ' || below(2) == 0 ? "NA" : "";
    std::string text = fmt::format("{}", value);
    std::ranges::replace(text, '.', decimal_);
    return text;
  }

  std::string line(const std::vector<std::string>& cells) {
    std::string text = below(8) == 0 ? line_end_ : "";
    for (const std::string& cell : cells) {
      if (&cell != cells.data()) text += separator_;
      const bool is_quoted = cell.find(separator_) != std::string::npos || below(4) == 0;
      text += std::string(below(2), ' ') + (is_quoted ? '"' + cell + '"' : cell);
    }
    return text + line_end_;
  }

  std::string encoded(const std::string& text) {
    switch (below(3)) {
      case 0: return text;
      case 1: return "\xEF\xBB\xBF" + text;
      default:
        return utf16(std::u16string{u"\uFEFF"}.append(text.begin(), text.end()), below(2) == 0);
    }
  }

 private:
  std::mt19937 random_;
  char separator_ = ",;\t| "[below(5)];
  char decimal_ = ".,"[below(2)];
  std::string line_end_ = Names{"\n", "\r\n", "\r"}[below(3)];
};

TEST_CASE("a random table survives every form of CSV", "[io]") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    INFO("seed: " << seed);
    RandomForm form{seed};
    const std::size_t width = 2 + form.below(4);

    std::string text;
    Names names;
    if (form.below(3) > 0) {
      if (form.below(2) == 0) text += form.line({"Results of 2024"});
      while (names.size() < width) names.push_back(fmt::format("mass {}", names.size()));
      text += form.line(names);
    }

    // The first row is full and has no short decimals, so that nothing is in doubt.
    std::vector<std::vector<double>> rows(1 + form.below(6));
    for (std::vector<double>& row : rows) {
      std::vector<std::string> cells;
      while (row.size() < width) {
        const bool may_be_missing = &row != rows.data() && !row.empty();
        const double numerator = static_cast<double>(form.below(2'000'000)) - 999'999.5;
        const double value = std::ldexp(numerator / 7, static_cast<int>(form.below(80)) - 70);
        row.push_back(may_be_missing && form.below(6) == 0 ? gap : value);
        cells.push_back(form.cell(row.back()));
      }
      text += form.line(cells);
    }
    check_table(form.encoded(text), names, rows);
  }
}

}  // namespace devsel::test::csv_test
