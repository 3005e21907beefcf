#include <devsel/parquet.hpp>

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/files.hpp"

namespace devsel::test::parquet_test {

using Names = std::vector<std::string>;

std::filesystem::path fixture(const std::string& name) { return file("fixtures/parquet/" + name); }

template <class T = double>
io::ParquetTable<T> load(const std::string& name, const io::ParquetOptions& options = {}) {
  return io::load_parquet<T>(fixture(name + ".parquet"), options);
}

TEST_CASE("a frame that pandas saved gives the same table from Parquet as from CSV") {
  const auto [values, columns] = load("numbers");
  CHECK(columns == Names{"count", "height", "is_open", "größe.x"});
  check_values(values[2], {-7, NAN, NAN, 7});
  check_close(values, io::load_csv<double>(fixture("numbers.csv")).values, {});

  const Names chosen{"größe.x", "count", "größe.x", "height"};
  const auto part = load<float>("numbers", {.columns = chosen});
  CHECK(part.columns == chosen);
  check_close(part.values, io::load_csv<float>(fixture("numbers.csv"), {.columns = chosen}).values,
              {});
  CHECK(load("no_rows").values.shape() == Shape{0, 4});
}

TEST_CASE("a named index of evenly spaced integers comes last, as any other does") {
  const auto [values, columns] = load("range");
  CHECK(columns == Names{"zero", "id"});
  const Tensor<double> ids = arange<double>(9000, -6000, -3, Device{});
  check_close(values.select(1, 1), ids, {});
  check_close(load("range", {.columns = {"id"}}).values.squeeze(1), ids, {});

  CHECK(load("range_cut").columns == Names{"zero"});
  check_values(load("range_repeated").values, {0, 1, 0, 2});
}

TEST_CASE("categories keep their order, and one numbering across row groups") {
  const auto ordered = load("ordered");
  CHECK(ordered.categories.at("level") == Names{"low", "middle", "high"});
  check_values(ordered.values, {2, NAN, 0, 2});

  const auto groups = load("groups", {.categories = {"text"}});
  CHECK(groups.categories.at("fruit") == Names{"pear", "apple", "fig"});
  check_values(groups.values.select(1, 0), {0, 1, 0, 2, NAN, 0});
  CHECK(groups.categories.at("text") == Names{"apple", "fig", "pear"});
  check_values(groups.values.select(1, 1), {2, 0, 2, 1, NAN, 2});

  const auto counts = arange<double>(5000);
  check_close(load("long").values, stack({counts, remainder(counts, 2)}, 1));

  const Names text{"long_text"};
  check_values(load<std::uint8_t>("types", {text, text}).values, {1, 0});
  CHECK_ERROR(FormatError, "more categories than uint8", load<std::uint8_t>("many"));
}

TEST_CASE("a column of another type is an error that names it, unless it is left out") {
  CHECK_ERROR(FormatError, "\"point\" holds struct", load("types"));
  CHECK_ERROR(FormatError, "\"when\" holds timestamp", load("types", {.columns = {"when"}}));
  CHECK_ERROR(FormatError, "\"list\" holds list", load("types", {.columns = {"list"}}));
  CHECK_ERROR(FormatError, "list it in .categories", load("groups"));
  CHECK_ERROR(FormatError, "and not text", load("numbers", {.categories = {"count"}}));
  CHECK_ERROR(FormatError, "the file has \"count, height", load("numbers", {.columns = {"Count"}}));
  check_values(load("types", {.columns = {"nothing", "half"}}).values, {NAN, 0.5, NAN, -2});
}

TEST_CASE("a Parquet value that the type cannot hold is an error that gives its place") {
  using Long = std::int64_t;
  CHECK_ERROR(FormatError, "row 2, column \"count\": the value is missing", load<Long>("numbers"));
  CHECK_ERROR(FormatError, "cannot hold 1.5", load<Long>("numbers", {.columns = {"height"}}));
  CHECK_ERROR(FormatError, "row 1, column \"whole\"", load<Long>("types", {.columns = {"whole"}}));
  CHECK_ERROR(FormatError, "row 2, column \"unsigned\"",
              load<Long>("types", {.columns = {"unsigned"}}));
  CHECK_ERROR(FormatError, "float32 cannot hold 1e+300",
              load<float>("types", {.columns = {"huge"}}));
}

TEST_CASE("a damaged Parquet file, or another format, is an error that names the file") {
  const auto read = [](const std::filesystem::path& path) { return io::load_parquet<float>(path); };
  const std::string whole = contents_of(fixture("numbers.parquet"));
  check_rejected(read, whole.substr(0, whole.size() / 2), "Arrow cannot read it");
  check_rejected(read, "a,b\n1,2\n", "not a Parquet file");
  check_survives_mutation(read, whole);
  check_survives_mutation(read, contents_of(fixture("ordered.parquet")));

  // In Thrift, the footer's count of 5 rows lies before its list of 3 row groups.
  std::string inflated = whole;
  inflated.replace(whole.rfind("\x16\x0a\x19\x3c") + 1, 1, "\x80\x80\x80\x80\x80\x80\x01");
  inflated.replace(inflated.size() - 8, 1, "\x9e");  // The footer is six bytes longer.
  check_rejected(read, inflated, "fewer rows than the 2199023255552 that it declares");
  CHECK_ERROR(FormatError, "use load_parquet", io::load_csv<float>(fixture("numbers.parquet")));
}

}  // namespace devsel::test::parquet_test
