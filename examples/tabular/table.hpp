#pragma once

#include <devsel/io.hpp>
#ifdef HAS_PARQUET
#include <devsel/parquet.hpp>
#endif

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "../arguments.hpp"
#include "settings.hpp"

namespace example {

/// Rows to classify. A missing feature is NaN, and classes count from 0.
template <class T>
struct Rows {
  devsel::Tensor<T> features;
  devsel::Tensor<std::int64_t> classes;

  Rows to(devsel::Device device) const { return {features.to(device), classes.to(device)}; }

  Rows at(const devsel::Tensor<std::int64_t>& indices) const {
    return {devsel::index_select(features, 0, indices), devsel::index_select(classes, 0, indices)};
  }
};

/// Maps the distinct values of a column to class indices, in ascending order.
inline devsel::Tensor<std::int64_t> classes_of(const std::vector<double>& labels) {
  std::map<double, std::int64_t> numbers;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (!std::isfinite(labels[row]) || labels[row] != std::floor(labels[row])) {
      throw std::runtime_error(
          fmt::format("the label of row {} is {}, not a whole number; is --label the right column?",
                      row + 1, labels[row]));
    }
    numbers[labels[row]] = 0;
  }
  if (numbers.size() < 2) throw std::runtime_error("every row has the same label");

  std::int64_t next = 0;
  for (auto& [label, number] : numbers) number = next++;
  std::vector<std::int64_t> classes(labels.size());
  std::ranges::transform(labels, classes.begin(), [&](double label) { return numbers[label]; });
  return devsel::from_vector(classes);
}

/// Calls `use(rows, first_row)` with parts so small that no result is as large as the table.
inline void for_each_block(const devsel::Tensor<double>& table, const auto& use) {
  const std::int64_t rows = std::max<std::int64_t>(1, (1 << 16) / table.size(1));
  for (std::int64_t first = 0; first < table.size(0); first += rows)
    use(table.slice(0, first, first + rows), first);
}

/// Reads doubles, because a float may lose the digits that vary in a date or an amount.
inline devsel::io::CsvTable<double> read_columns(const Settings& settings) {
  std::vector<std::string> columns = comma_separated(settings.features);
  if (!columns.empty() && settings.label.empty()) throw UsageError("--features needs --label");
  if (std::ranges::count(columns, settings.label) > 0)
    throw UsageError("the label cannot be among the features");
  if (!columns.empty()) columns.push_back(settings.label);

  if (!settings.table.ends_with(".parquet")) {
    if (!settings.categories.empty()) throw UsageError("--categories needs a .parquet file");
    devsel::io::CsvOptions options{.columns = columns};
    if (settings.header >= 0) options.header = settings.header;
    return devsel::io::load_csv<double>(settings.table, options);
  }
  if (settings.header >= 0) throw UsageError("--header needs a CSV file");
  if (settings.label.empty())
    throw UsageError("a .parquet file needs --label, as its last column may be an index");
#ifdef HAS_PARQUET
  return devsel::io::load_parquet<double>(
      settings.table, {.columns = columns, .categories = comma_separated(settings.categories)});
#else
  throw std::runtime_error("this program was built without DEVSEL_WITH_PARQUET");
#endif
}

/// With no label named, that is the last column.
inline Rows<double> read_table(const Settings& settings) {
  namespace ds = devsel;
  const auto [values, names] = read_columns(settings);
  if (values.size(1) < 2) throw std::runtime_error("the table needs a feature and a label");

  const std::int64_t last = values.size(1) - 1;
  std::int64_t column = last;
  if (!settings.label.empty()) {
    const auto named = std::ranges::find(names, settings.label);
    if (named == names.end())
      throw std::runtime_error("no column is named \"" + settings.label + '"');
    column = named - names.begin();
  }
  const auto classes = classes_of(values.select(1, column).to_vector());

  for_each_block(values, [&](const ds::Tensor<double>& block, std::int64_t /*first*/) {
    if (ds::any(ds::abs(block) > 1e150).item())
      throw std::runtime_error("a feature is infinite, or too large to standardise");
    // The columns after the label's move down, so that the features need no second table.
    if (column < last) block.slice(1, column, last).copy_(block.slice(1, column + 1).clone());
  });
  return {values.slice(1, 0, last), classes};
}

}  // namespace example
