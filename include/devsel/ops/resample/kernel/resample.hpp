#pragma once

#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/core/dtype.hpp>

namespace devsel::detail {

/// Resamples the middle axis of a contiguous [outer, inputs, inner] to [outer, outputs, inner].
/// Each output is a weighted sum of some inputs, which are called its taps.
template <FloatingPoint T>
struct Resample {
  Grid grid;  ///< [outer * outputs, inner]
  T* out;
  const T* in;
  std::int64_t inputs;
  std::int64_t outputs;
  const std::int64_t* starts;  ///< Output i has the taps from starts[i] up to starts[i + 1].
  const std::int64_t* sources;
  const T* weights;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t column) const {
    const std::int64_t output = row % outputs;
    const T* line = in + (row / outputs * inputs * grid.columns) + column;

    T total = 0;
    for (std::int64_t tap = starts[output]; tap < starts[output + 1]; ++tap) {
      total += weights[tap] * line[sources[tap] * grid.columns];
    }
    out[(row * grid.columns) + column] = total;
  }
};

}  // namespace devsel::detail
