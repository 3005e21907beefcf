#include <cmath>
#include <iterator>
#include <limits>
#include <string>

#include <devsel/io/csv/csv.hpp>

#include "target.hpp"

namespace devsel::fuzz {
namespace {

/// Whatever was read, written out plainly, must read the same.
template <class T>
void try_as(std::string_view bytes, const io::CsvOptions& options) {
  const auto table = unless_refused([&] { return io::load_csv<T>(holding(bytes), options); });
  if (!table) return;

  const std::int64_t width = table->values.size(1);
  require(table->columns.empty() || std::ssize(table->columns) == width, "each column has a name");

  std::string plain;
  T* values = table->values.data_ptr();
  for (std::int64_t i = 0; i < table->values.numel(); ++i) {
    if (std::isnan(values[i])) values[i] = std::numeric_limits<T>::quiet_NaN();
    plain += fmt::format("{}{}", values[i], (i + 1) % width == 0 ? '\n' : '\t');
  }
  const auto again =
      io::load_csv<T>(holding(plain), {.separator = '\t', .decimal = '.', .header = 0});
  require(are_identical(again.values, table->values), "a plain copy reads the same");
}

}  // namespace

void write_seeds(const fs::path& corpus) {
  const std::string_view tables[] = {
      "a,b\n1.5,-2\n3e-2,4\n",
      "\xEF\xBB\xBFTitle\r\n\r\n\"a\";\"b\"\r\n1.234,5;NA\r\n2,25;7\r\n",
      "a\tb\tnote\n1 234\t\t\"x \"\"y\"\"\nz\"\n5\t6\tw\n",
      "  1  2\r  3  4\r",
      "name|a|b\nx|1|2\ny|3|4\nTotal|4|6\n",
      "0,1\n1.5,True\n,\n2.5,?\n",
      "# Title\n# a b\n1 2\n",
      "a,b\nx,1,2\ny,3,4\n"};

  int count = 0;
  for (const std::string_view table : tables) {
    write_file(corpus / fmt::format("seed-{}", count++), table);
  }
  std::string utf16 = "\xFF\xFE";
  for (const char letter : tables[0]) utf16 += {letter, '\0'};
  write_file(corpus / "seed-utf16", utf16);
}

void try_input(std::string_view bytes) {
  static const io::CsvOptions settings[] = {
      {.columns = {"b", "a"}},
      {.separator = ' ', .header = 0},
      {.separator = ';', .decimal = ','},
      {.decimal = '.', .header = 2},
      {.columns = {"a"}, .separator = ','},
      {.encoding = "WINDOWS-1252", .empty_rows = io::EmptyRows::skip},
      {.missing = {"?", "#", "0"}, .empty_rows = io::EmptyRows::keep}};

  // The length makes the choices, so that each input is just a file.
  for (const io::CsvOptions& options : {{}, settings[bytes.size() % std::size(settings)]}) {
    switch (bytes.size() % 4) {
      case 0: try_as<float>(bytes, options); break;
      case 1: try_as<double>(bytes, options); break;
      case 2: try_as<std::int64_t>(bytes, options); break;
      default: try_as<std::uint8_t>(bytes, options);
    }
  }
}

}  // namespace devsel::fuzz
