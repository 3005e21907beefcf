#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/backend/common/math.hpp>
#include <devsel/core/integer_math.hpp>
#include <devsel/ops/factories/factories.hpp>

namespace devsel::detail::cluster {

/// Returns an origin near the middle of the rows of `x`, since scores with this `error` leave more
/// in doubt when points are far from the origin. It takes the medians of a sample, which needs no
/// full pass and ignores outliers. If zero would do, the result is undefined, which saves
/// subtracting it. The choice affects only the speed.
template <class T>
Tensor<T> choose_origin(const Tensor<T>& x, double error) {
  constexpr std::int64_t most_rows = 31;
  const Tensor<T> sample = x.slice(0, 0, x.size(0), divide_up(x.size(0), most_rows));
  const std::int64_t rows = sample.size(0);
  const auto median = [](auto values) {
    const auto middle = values.begin() + (std::ssize(values) / 2);
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
  };

  // These would break the ordering. The pass that copies the points reports them.
  std::vector<T> values = sample.t().to_vector();
  std::replace_if(
      values.begin(), values.end(), [](T value) { return !math::is_finite(value); }, T{});

  std::vector<T> medians;
  std::vector<double> spreads(static_cast<std::size_t>(rows));
  double offset = 0;
  for (auto column = values.begin(); column != values.end(); column += rows) {
    const double middle = medians.emplace_back(median(std::vector<T>(column, column + rows)));
    offset += middle * middle;
    auto value = column;
    for (double& spread : spreads) {
      const double difference = *value++ - middle;
      spread += difference * difference;
    }
  }

  // Zero does if it is among the rows, or if the error is still tiny beside their spread.
  if (offset * std::min(error * 0x1p17, 1.0) <= median(spreads)) return {};
  return from_vector(medians, {-1}, Device{});
}

}  // namespace devsel::detail::cluster
