#include <cstdint>
#include <string>

#include "io/csv.hpp"

// Files that could be misread, and the advice in the errors about them.

namespace devsel::test::csv_test {

using io::EmptyRows;

TEST_CASE("an empty row inside CSV data is a spacer or missing values as the option says", "[io]") {
  const std::string text = "a,b\n,\n1.5,4\n\n,\n3.5,6\n,\n";
  check_refused(text, "line 5 is empty");
  check_refused(text, "set .empty_rows");
  check_table(text, {"a", "b"}, {{1.5, 4}, {3.5, 6}}, {.empty_rows = EmptyRows::skip});
  check_table(text, {"a", "b"}, {{1.5, 4}, {gap, gap}, {3.5, 6}}, {.empty_rows = EmptyRows::keep});
  check_refused<std::int32_t>("a;b\n1;4\n;\n3;6\n", "keep and load the file as float");
  check_refused<std::int32_t>("a;b\n1;4\n;\n3;6\n", "line 3, column 1: the value is missing",
                              {.empty_rows = EmptyRows::keep});
}

TEST_CASE("a blank line inside one CSV column is not dropped in silence", "[io]") {
  for (const char* end : {"\n", "\r\n", "\r", "\r\r\n"}) {
    const std::string text = fmt::format("x{0}1{0}{0}2{0}{0}", end);
    check_refused(text, "set .empty_rows");
    check_table(text, {"x"}, {{1}, {gap}, {2}}, {.empty_rows = EmptyRows::keep});
    check_table(text, {"x"}, {{1}, {2}}, {.empty_rows = EmptyRows::skip});
    check_table(fmt::format("x{0}{0}1{0}2{0}{0}", end), {"x"}, {{1}, {2}});
  }
}

TEST_CASE("the numbers with which pandas names columns are a header", "[io]") {
  check_table("0,1\n1.5,4.5\n3.5,6.5\n", {"0", "1"}, {{1.5, 4.5}, {3.5, 6.5}});
  check_table(",0,1\n0,7,9\n", {"", "0", "1"}, {{0, 7, 9}});
  check_table(",0\n0,1.5\n", {"", "0"}, {{0, 1.5}});

  check_table("0.0,1.0\n1.5,4.5\n", {}, {{0, 1}, {1.5, 4.5}});
  check_table("0,1,2\n3,4,5\n", {}, {{0, 1, 2}, {3, 4, 5}});
  check_table("0\n1\n1\n", {}, {{0}, {1}, {1}});
}

TEST_CASE("a first CSV row of numbers that could be names is refused", "[io]") {
  for (const char* bytes :
       {"0,1,2\n7,9,4\n", "0\n1.5\n", ",0,1\n7,9,4\n", "2023;2024\n3;4\n", ";2023;2024\n1;3;4\n"}) {
    check_refused(bytes, "set .header = 1 for names, or 0 for data");
    CHECK(load(bytes, {.header = 1}).values.size(0) == 1);
    CHECK(load(bytes, {.header = 0}).values.size(0) == 2);
  }
  check_refused("Sales\n2023;2024\n3;4\n", "set .header = 2 for names");
  check_table("2023;2024\n1999;2005\n", {}, {{2023, 2024}, {1999, 2005}});
}

TEST_CASE("the decimal mark does not depend on the CSV columns chosen", "[io]") {
  const std::string text = "t,litres\n\"20,5\",12.345\n";
  check_refused(text, "set .decimal");
  check_refused(text, "set .decimal", {.columns = {"litres"}});
  check_table(text, {"litres"}, {{12345}}, {.columns = {"litres"}, .decimal = ','});
  check_table(text, {"litres"}, {{12.345}}, {.columns = {"litres"}, .decimal = '.'});

  const CsvOptions only_b{.columns = {"b"}};
  check_table("a;b\n20,5;1,234\n", {"b"}, {{1.234}}, only_b);
  check_table("a,b\n\"1.020,5\",12.345\n", {"b"}, {{12345}}, only_b);
  check_refused("a;b;c\n1.5;1.234;2,5\n", "set .decimal", only_b);
  check_table("a,b\n\"10.100.200.250\",1.234\n", {"b"}, {{1.234}}, only_b);
}

TEST_CASE("R's row names are not data", "[io]") {
  check_table("a,b\n1,2,3\n4,5,6\n", {"a", "b"}, {{2, 3}, {5, 6}});
  check_table("a,b\n1,2,3\n4,5,6\n", {"a", "b"}, {{2, 3}, {5, 6}}, {.header = 1});
  check_table("a\tb\nx\t2\t3\ny\t5\t6\n", {"b"}, {{3}, {6}}, {.columns = {"b"}});
  check_table("\"a\" \"b\"\n\"Fiat 128\" 2.5 3\n\"Volvo\" NA 6\n", {"a", "b"},
              {{2.5, 3}, {gap, 6}});
}

TEST_CASE("a CSV title or a short header does not pass for R's", "[io]") {
  for (const char* bytes :
       {"Net mass\n1 2 3\n4 2 3\n", "Mass, kg\n1,2,3\n4,2,3\n", "a,b\n1,2,3\n1,2,3\n"}) {
    check_refused(bytes, "set .header = 1");
    CHECK(load(bytes, {.header = 1}).values.shape() == Shape{2, 3});
  }
  check_table("a,b\nx,y,z\n1,2,3\n", {"x", "y", "z"}, {{1, 2, 3}});
}

TEST_CASE("the header that np.savetxt writes gives the names", "[io]") {
  for (const char* bytes : {"# a b\n1.5 2.5\n", "# a,b\n1.5,2.5\n", "# a\tb\n1.5\t2.5\n",
                            "# Results\n# a b\n1.5 2.5\n", "# By day, hour\na,b\n1.5,2.5\n"}) {
    check_table(bytes, {"a", "b"}, {{1.5, 2.5}});
    check_table(bytes, {"a"}, {{1.5}}, {.columns = {"a"}});
  }
  check_table("# a\n1.5\n", {"a"}, {{1.5}});
  check_table("# a\n1.5\n", {"a"}, {{1.5}}, {.columns = {"a"}});
  check_table("# a b\n1.5 2.5\n", {"a", "b"}, {{1.5, 2.5}}, {.header = 1});
  check_refused("# 1.5,2.5\n3.5,4.5\n", "set .header = 1");
}

TEST_CASE("a number sign that is part of a CSV name stays", "[io]") {
  check_table("# x\n1 2.5\n", {"#", "x"}, {{1, 2.5}});
  check_table("# of rooms,x\n1,2.5\n", {"# of rooms", "x"}, {{1, 2.5}});
  check_table("# a,b\n1.5,2.5\n", {"# a"}, {{1.5}}, {.columns = {"# a"}});
}

TEST_CASE("true and false are 1 and 0 in CSV data and names in a header", "[io]") {
  check_table("a,b\nTrue,FALSE\nfalse,2.5\n", {"a", "b"}, {{1, 0}, {0, 2.5}});
  check_table("True,False\nFalse,NA\n", {}, {{1, 0}, {0, gap}});
  CHECK(load<std::uint8_t>("a\nTRUE\nFalse\n").values.to_vector() ==
        std::vector<std::uint8_t>{1, 0});

  check_table("true,predicted\n3,4\n", {"true", "predicted"}, {{3, 4}});
  check_table("True;False\n3;4\n", {"True", "False"}, {{3, 4}});
  check_refused("oops;True\n3;False\n", "set .header = 1");
}

TEST_CASE("further marks for a missing CSV value are NaN", "[io]") {
  const CsvOptions options{.missing = {"?", "-999.0", "n.a."}};
  check_refused("a,b\n1,?\n", "add it to .missing");
  check_table("a,b\n1,?\n?,?\n-999.0,NA\n", {"a", "b"}, {{1, gap}, {gap, gap}, {gap, gap}},
              options);
  check_table("n.a.;?\n-999.0;2,5\n", {}, {{gap, gap}, {gap, 2.5}}, options);
}

TEST_CASE("a last CSV row of totals or averages is refused under any label", "[io]") {
  const std::string text = "who,x,y\nAl,1,40\nBo,2,10\nCy,6,25\n";
  const CsvOptions both{.columns = {"x", "y"}};
  const CsvOptions one{.columns = {"x"}};
  for (const char* footer :
       {"Average,3,25", "Total sales,9,", "Gesamt,9,75", ",9,75", "Total,9,75\nMean,3,25"}) {
    check_refused(text + footer, "adds up or averages", both);
    check_refused(text + footer, "adds up or averages", one);
  }
  check_refused(text + "Moyenne,3,25\n", "\"Moyenne\" adds up or averages", both);

  CHECK(load(text + "Di,9,26\n", both).values.size(0) == 4);
  CHECK(load("who,x\nAl,0\nBo,1\nCy,0\nDi,1\n", one).values.size(0) == 4);
  CHECK(load("who,x\nDi,9\nAl,1\nBo,2\nCy,6\n", one).values.size(0) == 4);
}

TEST_CASE("the advice about text in a CSV file works when followed", "[io]") {
  check_refused("a,b\nm,kg\n1.5,2\n", "set .header = 2");
  check_table("a,b\nm,kg\n1.5,2\n", {"m", "kg"}, {{1.5, 2}}, {.header = 2});

  const std::string flowers = "5.1,3.5,setosa\n4.9,3.0,setosa\n";
  check_refused(flowers, "add a header, and leave text out with .columns");
  check_table("a,b,c\n" + flowers, {"b"}, {{3.5}, {3}}, {.columns = {"b"}});

  check_refused("a;b;c;d\n1;2\n3;4\n", "set .header = 1");
  check_table("a;b;c;d\n1;2\n3;4\n", {}, {{1, 2}, {3, 4}}, {.header = 1});
}

}  // namespace devsel::test::csv_test
