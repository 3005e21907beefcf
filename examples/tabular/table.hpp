#pragma once

#include <devsel/io.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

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

/// Reads doubles, because a float may lose the digits that vary in a date or an amount. An empty
/// `label` means the last column. The columns in the options are the features.
inline Rows<double> read_table(const std::string& path, const std::string& label,
                               devsel::io::CsvOptions options) {
  namespace ds = devsel;
  if (!options.columns.empty()) options.columns.push_back(label);
  const auto [values, names] = ds::io::load_csv<double>(path, options);
  if (values.size(1) < 2) throw std::runtime_error("the table needs a feature and a label");

  std::int64_t column = values.size(1) - 1;
  if (!label.empty()) {
    const auto named = std::ranges::find(names, label);
    if (named == names.end()) throw std::runtime_error("no column is named \"" + label + '"');
    column = named - names.begin();
  }
  const auto others = ds::cat({values.slice(1, 0, column), values.slice(1, column + 1)}, 1);
  if (ds::any(ds::abs(others) > 1e150).item()) {
    throw std::runtime_error("a feature is infinite, or too large to standardise");
  }
  return {others, classes_of(values.select(1, column).to_vector())};
}

/// Shuffles the rows, and groups them by class. Assigning them to the folds in rotation then gives
/// every fold its share of every class.
inline devsel::Tensor<std::int64_t> stratified_order(const devsel::Tensor<std::int64_t>& classes) {
  namespace ds = devsel;
  const auto shuffled = ds::randperm(classes.numel(), classes.device());
  return ds::index_select(shuffled, 0, ds::argsort(ds::index_select(classes, 0, shuffled)));
}

struct Split {
  Rows<float> train;
  Rows<float> test;
};

/// Holds out one fold, and standardises both parts with the training part's statistics, so that
/// nothing leaks from the test rows into training. A missing value is replaced by the mean.
inline Split prepare_fold(const Rows<double>& table, const devsel::Tensor<std::int64_t>& order,
                          std::int64_t fold, std::int64_t folds) {
  namespace ds = devsel;
  std::vector<ds::Tensor<std::int64_t>> kept;
  for (std::int64_t other = 0; other < folds; ++other) {
    if (other != fold) kept.push_back(order.slice(0, other, {}, folds));
  }
  const Rows<double> train = table.at(ds::cat(kept));
  const Rows<double> test = table.at(order.slice(0, fold, {}, folds));

  const auto or_zero = [](const ds::Tensor<double>& x) { return ds::where(ds::isnan(x), 0, x); };
  const auto present = ds::sum(!ds::isnan(train.features), 0).to<double>();
  const auto mean = ds::sum(or_zero(train.features), 0) / present;
  const auto deviation = ds::sqrt(ds::sum(ds::square(or_zero(train.features - mean)), 0) / present);

  // A constant column's standard deviation is only the rounding error of its mean.
  const auto scale = ds::where(deviation > ds::abs(mean) * 1e-12, deviation, 1);
  const auto standardised = [&](const Rows<double>& rows) {
    return Rows<float>{or_zero((rows.features - mean) / scale).to<float>(), rows.classes};
  };
  return {standardised(train), standardised(test)};
}

}  // namespace example
