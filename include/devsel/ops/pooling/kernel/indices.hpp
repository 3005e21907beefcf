#pragma once

// The kernels that work on the indices of max pooling. Every operand is contiguous.

#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/core/fault.hpp>

namespace devsel::detail {

/// Joins the winners of a pass over planes and of a pass along the depth into offsets in a volume.
struct VolumeWinners {
  std::int64_t* out;
  const std::int64_t* in_planes;
  const std::int64_t* along_depth;  ///< Offsets into one volume's part of `in_planes`.
  std::int64_t depth;               ///< Of the input.
  std::int64_t input_area;
  std::int64_t output_area;
  Grid grid;  ///< A row for each volume, and a column for each of its outputs.

  DEVSEL_HOST_DEVICE void compute(std::int64_t volume, std::int64_t output) const {
    const std::int64_t index = (volume * grid.columns) + output;
    const std::int64_t pooled = along_depth[index];
    const std::int64_t pixel = pooled < 0 ? -1 : in_planes[(volume * depth * output_area) + pooled];
    out[index] = pixel < 0 ? -1 : (pooled / output_area * input_area) + pixel;
  }
};

/// out[channel][indices[channel][i]] = in[channel][i].
template <FloatingPoint T>
struct MaxUnpool {
  T* out;
  const T* in;
  const std::int64_t* indices;
  std::int64_t output_size;  ///< Of one channel.
  Grid grid;                 ///< A row for each channel, and a column for each of its inputs.
  FaultReporter faults;

  DEVSEL_HOST_DEVICE void compute(std::int64_t channel, std::int64_t input) const {
    const std::int64_t from = (channel * grid.columns) + input;
    const std::int64_t to = indices[from];
    if (faults.in_range(to, output_size)) out[(channel * output_size) + to] = in[from];
  }
};

}  // namespace devsel::detail
