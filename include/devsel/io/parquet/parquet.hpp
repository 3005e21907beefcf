#pragma once

#include <cstddef>
#include <filesystem>
#include <iterator>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <devsel/io/csv/csv.hpp>
#include <devsel/io/parquet/reader.hpp>
#include <devsel/io/parquet/values.hpp>

namespace devsel::io {

/// Options for `load_parquet`.
struct ParquetOptions {
  std::vector<std::string> columns = {};     ///< The names to read, in this order. Empty means all.
  std::vector<std::string> categories = {};  ///< Columns of plain text to read as codes.
};

/// The result of `load_parquet`. It unpacks as `[values, columns]`, like that of `load_csv`.
template <Number T>
struct ParquetTable : CsvTable<T> {
  /// For each column of codes, the name that each code stands for.
  std::map<std::string, std::vector<std::string>> categories;

  /// For structured bindings.
  template <std::size_t Index>
  auto get() const {
    return std::get<Index>(std::tie(this->values, this->columns));
  }
};

/// Reads the numbers, booleans and categories in a Parquet file. A null becomes NaN.
template <Number T>
  requires detail::NotNarrow<T>
ParquetTable<T> load_parquet(const std::filesystem::path& path,
                             const ParquetOptions& options = {}) {
  namespace parquet = detail::io::parquet;
  const parquet::Reader reader{path, options.columns, options.categories};

  ParquetTable<T> table;
  table.values =
      detail::allocate<T>("load_parquet", {reader.rows(), std::ssize(reader.columns())}, Device{});
  std::vector<parquet::ColumnWriter<T>> writers;
  for (const parquet::Column& column : reader.columns()) {
    writers.emplace_back(reader.file(), column, table.values.select(1, std::ssize(writers)));
    table.columns.push_back(column.name);
  }

  reader.read([&](std::size_t column, const arrow::Array& rows) { writers[column].append(rows); });
  for (parquet::ColumnWriter<T>& writer : writers) {
    if (writer.column().kind != parquet::Kind::number)
      table.categories[writer.column().name] = writer.finish_categories();
  }
  return table;
}

}  // namespace devsel::io

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings are declared this way.
template <class T>
struct std::tuple_size<devsel::io::ParquetTable<T>> : std::integral_constant<std::size_t, 2> {};

template <std::size_t Index, class T>
struct std::tuple_element<Index, devsel::io::ParquetTable<T>>
    : std::tuple_element<Index, std::tuple<devsel::Tensor<T>, std::vector<std::string>>> {};
// NOLINTEND(bugprone-std-namespace-modification)
