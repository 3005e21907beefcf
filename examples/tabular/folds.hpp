#pragma once

#include <devsel/device.hpp>

#include <cstdint>

#include "table.hpp"

namespace example {

/// Each row's fold. The rows of each class are shuffled and then dealt out in rotation, so every
/// fold has its share of every class.
inline devsel::Tensor<std::int64_t> stratified_folds(const devsel::Tensor<std::int64_t>& classes,
                                                     std::int64_t folds) {
  namespace ds = devsel;
  const ds::Device device = classes.device();
  const auto order = ds::argsort(ds::rand<double>(classes.shape(), device) + classes.to<double>());
  return ds::scatter(classes, 0, order, ds::remainder(ds::arange(classes.numel(), device), folds));
}

template <class T>
struct Split {
  Rows<T> train;
  Rows<T> test;
};

/// Both parts keep the table's order, in which its memory is quickest to read.
template <class T>
Split<T> hold_out(const Rows<T>& table, const devsel::Tensor<bool>& is_held_out) {
  return {table.at(devsel::nonzero(!is_held_out).flatten()),
          table.at(devsel::nonzero(is_held_out).flatten())};
}

}  // namespace example
