#pragma once

// Matrices of 16 or 8 bits, and their product with floats.

#include <concepts>
#include <cstdint>

#include <devsel/core/dtype.hpp>

namespace devsel::detail {

/// How many values of a quantised row share a scale.
inline constexpr std::int64_t quantized_block = 32;
inline constexpr std::int64_t quantized_block_bytes = quantized_block + sizeof(BFloat16);

/// A contiguous matrix of 16-bit floats.
template <class W>
struct NarrowMatrix {
  const W* data;
  std::int64_t rows;
  std::int64_t columns;

  DEVSEL_HOST_DEVICE const W* row(std::int64_t index) const { return data + (index * columns); }
  DEVSEL_HOST_DEVICE float at(std::int64_t index, std::int64_t column) const {
    return row(index)[column];
  }
};

/// A quantised matrix. Each row has a scale for each of its blocks, and then their int8 values.
template <>
struct NarrowMatrix<std::uint8_t> {
  const std::uint8_t* data;
  std::int64_t rows;
  std::int64_t columns;

  DEVSEL_HOST_DEVICE std::int64_t blocks() const {
    return (columns + quantized_block - 1) / quantized_block;
  }

  DEVSEL_HOST_DEVICE const std::uint8_t* row(std::int64_t index) const {
    return data + (index * blocks() * quantized_block_bytes);
  }

  DEVSEL_HOST_DEVICE const BFloat16* scales(std::int64_t index) const {
    return reinterpret_cast<const BFloat16*>(row(index));
  }

  DEVSEL_HOST_DEVICE const std::int8_t* values(std::int64_t index) const {
    return reinterpret_cast<const std::int8_t*>(scales(index) + blocks());
  }

  DEVSEL_HOST_DEVICE float at(std::int64_t index, std::int64_t column) const {
    return scales(index)[column / quantized_block] * static_cast<float>(values(index)[column]);
  }
};

/// One block of a row of floats, padded with zeros.
struct FloatBlock {
  float values[quantized_block] = {};

  DEVSEL_HOST_DEVICE FloatBlock(const float* row, std::int64_t first, std::int64_t columns) {
    if (columns - first >= quantized_block) {
      for (int i = 0; i < quantized_block; ++i) values[i] = row[first + i];
    } else {
      for (int i = 0; i < quantized_block; ++i)
        values[i] = first + i < columns ? row[first + i] : 0;
    }
  }

  /// The largest magnitude. As integers, magnitudes keep their order, and NaN is the largest.
  DEVSEL_HOST_DEVICE float largest() const {
    std::int32_t bits = 0;
    for (const float value : values) {
      const auto magnitude = static_cast<std::int32_t>(float_bits::of(value) & ~float_bits::sign);
      bits = magnitude > bits ? magnitude : bits;
    }
    return float_bits::value(static_cast<std::uint32_t>(bits));
  }

  /// Writes each value as the nearest multiple of `scale`.
  template <class Integer>
  DEVSEL_HOST_DEVICE void round(float scale, Integer* out) const {
    constexpr float rounder = 0x1.8p23F;  // Adding it leaves the nearest integer in the low bits.
    const float divisor = scale >= 0x1p-126F ? scale : 1;
    for (int i = 0; i < quantized_block; ++i)
      out[i] = static_cast<Integer>(float_bits::of((values[i] / divisor) + rounder));
  }
};

/// out = x times the transpose of `weights`, plus `bias`. Both `x` and `out` are contiguous, with
/// `count` rows.
template <class W, std::same_as<float> T>
struct NarrowProduct {
  T* out;
  const T* x;
  std::int64_t count;
  NarrowMatrix<W> weights;
  const T* bias;               ///< May be null.
  bool x_is_bfloat16 = false;  ///< Whether every value of `x` has been rounded to one.
};

/// Below this many rows of x, a product is bound by reading the weights.
inline constexpr std::int64_t many_rows = 8;

}  // namespace devsel::detail
