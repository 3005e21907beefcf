#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/narrow.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/core/integer_math.hpp>

namespace devsel::detail {

/// The grid has a column for each block of a row. A block that is not finite gets a scale that is
/// not.
template <std::same_as<float> T>
struct Quantize : VectorizedColumns {
  Grid grid;
  std::uint8_t* out;
  const T* weights;
  std::int64_t columns;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t index) const {
    const FloatBlock block{weights + (row * columns), index * quantized_block, columns};

    // Rounded up, so that no value is clipped and the scale's own precision costs nothing.
    const T exact = block.largest() / 127;
    const T scale = math::is_nan(exact)
                        ? exact
                        : float_bits::value((float_bits::of(exact) + 0xFFFF) & 0xFFFF'0000);

    auto* scales = reinterpret_cast<BFloat16*>(out + (row * grid.columns * quantized_block_bytes));
    scales[index] = scale;
    block.round(scale,
                reinterpret_cast<std::int8_t*>(scales + grid.columns) + (index * quantized_block));
  }
};

/// The grid has a column for each block of a row.
template <std::same_as<float> T>
struct Dequantize : VectorizedColumns {
  Grid grid;
  T* out;
  NarrowMatrix<std::uint8_t> weights;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t index) const {
    const T scale = weights.scales(row)[index];
    const std::int8_t* values = weights.values(row);
    const std::int64_t end = smaller(weights.columns, (index + 1) * quantized_block);
    for (std::int64_t i = index * quantized_block; i < end; ++i)
      out[(row * weights.columns) + i] = scale * static_cast<T>(values[i]);
  }
};

using NarrowKernels =
    Concat<TypedOps<Quantize, Dequantize>, FunctorOps<NarrowProduct, Half, BFloat16, std::uint8_t>>;

}  // namespace devsel::detail
