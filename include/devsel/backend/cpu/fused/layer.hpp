#pragma once

#include <array>
#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/window.hpp>
#include <devsel/backend/cpu/fused/chain.hpp>
#include <devsel/backend/cpu/gemm/tile.hpp>

namespace devsel::detail::cpu {

template <class T>
constexpr std::array<T, max_tile_width<T>> repeated(T value) {
  std::array<T, max_tile_width<T>> values{};
  values.fill(value);
  return values;
}

/// Turns a sum into a result: clamp(sum * scale + shift + residual, low, high).
struct Epilogue {
  const float* scale;     ///< For each channel, padded to whole panels.
  const float* shift;     ///< Likewise.
  const float* residual;  ///< Laid out like the output, or null.
  float low = -math::infinity<float>;
  float high = math::infinity<float>;

  /// It leaves the sums of one panel as they are.
  static Epilogue none() {
    static constexpr auto ones = repeated(1.0F);
    return {ones.data(), no_addend<float>, nullptr};
  }

  /// The same, for the part of the output from `index`, which is in `channel`.
  DEVSEL_ALWAYS_INLINE Epilogue from(std::int64_t index, std::int64_t channel) const {
    return {scale + channel, shift + channel, residual != nullptr ? residual + index : nullptr, low,
            high};
  }

  template <class S>
  DEVSEL_ALWAYS_INLINE void store(float* out, std::int64_t index, std::int64_t channel,
                                  const typename S::Vector& sum) const {
    typename S::Vector value;
    typename S::Vector other;
    S::load(value, shift + channel);
    S::load(other, scale + channel);
    value += sum * other;
    if (residual != nullptr) {
      S::load(other, residual + index);
      value += other;
    }
    other = low - typename S::Vector{};
    value = other > value ? other : value;
    other = high - typename S::Vector{};
    S::store(out + index, other < value ? other : value);
  }
};

/// A batch of images, with any strides.
struct Images {
  const float* data;
  std::int64_t count;
  std::int64_t channels;
  std::int64_t image_stride;
  std::int64_t row_stride;
  std::int64_t column_stride;
  std::int64_t channel_stride;

  DEVSEL_ALWAYS_INLINE const float* at(std::int64_t image, std::int64_t row,
                                       std::int64_t column) const {
    return data + (image * image_stride) + (row * row_stride) + (column * column_stride);
  }
};

/// A convolution or a pooling whose result has its channels last. A product by a constant matrix is
/// one too, with a pixel for each row of its first operand.
struct Layer {
  float* out;  ///< [images, rows, columns, filters], contiguous.
  Images in;
  SlidingWindows windows;
  std::int64_t filters;
  std::int64_t groups;
  const float* weights;  ///< Packed for the method that runs it.
  Epilogue epilogue;

  std::int64_t taps() const { return windows.rows.kernel * windows.columns.kernel; }
  std::int64_t group_channels() const { return in.channels / groups; }
  std::int64_t group_filters() const { return filters / groups; }
};

/// Weights as they were given, with `at(filter, channel)` at the first of their contiguous taps.
struct Filters {
  const float* data;
  std::int64_t filter_stride;
  std::int64_t channel_stride;

  const float* at(std::int64_t filter, std::int64_t channel) const {
    return data + (filter * filter_stride) + (channel * channel_stride);
  }
};

}  // namespace devsel::detail::cpu
