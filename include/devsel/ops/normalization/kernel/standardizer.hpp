#pragma once

#include <cstdint>
#include <type_traits>

#include <devsel/core/config.hpp>

namespace devsel::detail {

/// Gives one group's elements mean 0 and variance 1. The mean is subtracted in two parts, so that a
/// large mean loses no precision to rounding.
template <class T>
struct Standardizer {
  T coarse_mean;
  T fine_mean;
  T scale;

  DEVSEL_HOST_DEVICE static Standardizer of(double mean, double scale) {
    const auto coarse = static_cast<T>(mean);
    return {coarse, static_cast<T>(mean - coarse), static_cast<T>(scale)};
  }

  DEVSEL_HOST_DEVICE T operator()(T x) const { return (x - coarse_mean - fine_mean) * scale; }
};

/// Every group's Standardizer, as a matrix with a row for each of its fields. T may be const.
template <class T>
struct Standardizers {
  static constexpr int fields = 3;
  using One = Standardizer<std::remove_const_t<T>>;

  T* values;
  std::int64_t count;

  DEVSEL_HOST_DEVICE One operator[](std::int64_t group) const {
    return {values[group], values[count + group], values[(2 * count) + group]};
  }

  DEVSEL_HOST_DEVICE void set(std::int64_t group, One standardizer) const {
    values[group] = standardizer.coarse_mean;
    values[count + group] = standardizer.fine_mean;
    values[(2 * count) + group] = standardizer.scale;
  }
};

}  // namespace devsel::detail
