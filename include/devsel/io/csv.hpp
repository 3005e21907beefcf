#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <span>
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
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail::io::csv {

template <Number T>
Tensor<T> read_values(const Table& table, const Columns& columns, const Options& options,
                      const Source& source) {
  const std::int64_t width = std::ssize(columns);
  const auto with_rows = [&](std::int64_t rows) {
    return allocate<T>("load_csv", {rows, width}, Device{});
  };

  ValueReader<T> reader{table, columns, options, source};
  Tensor<T> room = with_rows(static_cast<std::int64_t>(table.most_rows()));
  const std::span<T> values =
      reader.read({room.data_ptr(), static_cast<std::size_t>(room.numel())});
  if (std::ssize(values) == room.numel()) return room;

  // Some lines were not rows, and a view would keep their memory.
  Tensor<T> exact = with_rows(std::ssize(values) / width);
  std::ranges::copy(values, exact.data_ptr());
  return exact;
}

}  // namespace detail::io::csv

namespace io {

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
  return {csv::read_values<T>(table, columns, options, source), std::move(names)};
}

}  // namespace io
}  // namespace devsel
