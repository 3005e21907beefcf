#pragma once

#include <filesystem>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/io/csv_columns.hpp>
#include <devsel/io/csv_header.hpp>
#include <devsel/io/csv_options.hpp>
#include <devsel/io/csv_separator.hpp>
#include <devsel/io/csv_source.hpp>
#include <devsel/io/csv_values.hpp>
#include <devsel/tensor/factories.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::io {

/// What `load_csv` gives.
template <Number T>
struct CsvTable {
  Tensor<T> values;                  ///< [rows, columns], on the CPU.
  std::vector<std::string> columns;  ///< Their names. Empty if the file has no header.
};

/// The numbers in a CSV or TSV file. A file that could be read in two ways is a FormatError, which
/// names the option that settles it.
template <Number T>
CsvTable<T> load_csv(const std::filesystem::path& path, const CsvOptions& options = {}) {
  namespace csv = detail::io::csv;
  csv::check_options(options);

  const csv::Source source{path};
  const std::string_view text = source.from_line(options.header.value_or(1));
  const char separator = csv::find_separator<T>(text, options, source);
  const csv::Table table = csv::find_table(text, separator, options, source);
  const csv::Columns columns = csv::choose_columns(table, options, source);

  std::vector<std::string> names = csv::names_of(columns, table, source);
  const std::vector<T> values = csv::ValueReader<T>{table, columns, options, source}.read();
  return {from_vector(values, {-1, std::ssize(columns)}, Device{}), std::move(names)};
}

}  // namespace devsel::io
