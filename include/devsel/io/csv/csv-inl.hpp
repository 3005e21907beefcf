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

#include <devsel/core/instantiate.hpp>
#include <devsel/io/csv/columns.hpp>
#include <devsel/io/csv/csv.hpp>
#include <devsel/io/csv/header.hpp>
#include <devsel/io/csv/options.hpp>
#include <devsel/io/csv/separator.hpp>
#include <devsel/io/csv/source.hpp>
#include <devsel/io/csv/values.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail::io::csv {

inline void check_options(const Options& options) {
  constexpr std::string_view reserved = "0123456789+-.eE\"\r\n";

  if (options.separator && reserved.find(*options.separator) != std::string_view::npos) {
    fail<Error>(
        "load_csv: .separator cannot be {}, which is part of a number, a quote or a line end",
        excerpt({&*options.separator, 1}));
  }
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    fail<Error>("load_csv: .decimal must be '.' or ',', not {}", excerpt({&*options.decimal, 1}));
  }
  if (options.header.value_or(0) < 0) {
    fail<Error>("load_csv: .header must be a line number, or 0 for none, not {}", *options.header);
  }
}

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

  // There were fewer rows than lines. Copy, because a view would keep the unused memory.
  Tensor<T> exact = with_rows(std::ssize(values) / width);
  std::ranges::copy(values, exact.data_ptr());
  return exact;
}

}  // namespace detail::io::csv

namespace io {

template <Number T>
  requires detail::NotNarrow<T>
CsvTable<T> load_csv(const std::filesystem::path& path, const CsvOptions& options) {
  namespace csv = detail::io::csv;
  csv::check_options(options);

  const csv::Source source{path, options.encoding};
  const std::string_view text = source.from_line(options.header.value_or(1));
  const char separator = csv::find_separator<T>(text, options, source);
  const csv::Table table = csv::find_table(text, separator, options, source);
  const csv::Columns columns = csv::choose_columns(table, options, source);

  std::vector<std::string> names = csv::names_of(columns, table);
  return {csv::read_values<T>(table, columns, options, source), std::move(names)};
}

DEVSEL_INSTANTIATE_FOR_COMPUTE_FLOATS(load_csv);
DEVSEL_INSTANTIATE_FOR_COMPUTE_INTEGERS(load_csv);

}  // namespace io
}  // namespace devsel
