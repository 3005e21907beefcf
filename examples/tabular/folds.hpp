#pragma once

#include <devsel/device.hpp>

#include <cstdint>
#include <vector>

#include "table.hpp"

namespace example {

/// Shuffles the rows, and groups them by class. Assigning them to the folds in rotation then gives
/// every fold its share of every class.
inline devsel::Tensor<std::int64_t> stratified_order(const devsel::Tensor<std::int64_t>& classes) {
  namespace ds = devsel;
  const auto shuffled = ds::randperm(classes.numel(), classes.device());
  return ds::index_select(shuffled, 0, ds::argsort(ds::index_select(classes, 0, shuffled)));
}

template <class T>
struct Split {
  Rows<T> train;
  Rows<T> test;
};

template <class T>
Split<T> hold_out(const Rows<T>& table, const devsel::Tensor<std::int64_t>& order,
                  std::int64_t fold, std::int64_t folds) {
  std::vector<devsel::Tensor<std::int64_t>> kept;
  for (std::int64_t other = 0; other < folds; ++other) {
    if (other != fold) kept.push_back(order.slice(0, other, {}, folds));
  }
  return {table.at(devsel::cat(kept)), table.at(order.slice(0, fold, {}, folds))};
}

}  // namespace example
