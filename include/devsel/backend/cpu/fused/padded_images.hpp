#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include <devsel/backend/cpu/fused/layer.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

namespace devsel::detail::cpu {

/// The inputs from the first window's start to the last one's end.
inline std::int64_t padded_size(const SlidingAxis& axis) {
  return ((axis.outputs - 1) * axis.stride) + axis.reach();
}

inline bool reads_padding(const SlidingAxis& axis) {
  return axis.padding != 0 || padded_size(axis) > axis.inputs;
}

/// Copies `count` pixels, so that their channels are contiguous.
inline void copy_pixels(float* to, const float* from, std::int64_t count, const Images& in) {
  if (in.channel_stride == 1 && in.column_stride == in.channels)
    return copy_elements(to, from, count * in.channels);

  constexpr std::int64_t block = 16;  // Of pixels, so that their lines stay in the cache.
  for (std::int64_t first = 0; first < count; first += block) {
    for (std::int64_t channel = 0; channel < in.channels; ++channel) {
      for (std::int64_t x = first; x < smaller(first + block, count); ++x)
        to[(x * in.channels) + channel] =
            from[(x * in.column_stride) + (channel * in.channel_stride)];
    }
  }
}

/// Copies images into `room`, channels last, with the zeros that their windows read around them.
inline Images padded_images(const Images& in, const SlidingWindows& windows, float* room) {
  const std::int64_t height = padded_size(windows.rows);
  const std::int64_t width = padded_size(windows.columns);
  const std::int64_t line = width * in.channels;
  const std::int64_t left = smaller(windows.columns.padding, width);
  const std::int64_t inside = smaller(windows.columns.inputs, width - left);

  parallel_for(in.count * height, grain_for(line), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      float* const to = room + (i * line);
      const std::int64_t row = (i % height) - windows.rows.padding;
      const std::int64_t count = windows.rows.contains(row) ? inside : 0;
      std::fill_n(to, left * in.channels, 0.0F);
      if (count > 0) copy_pixels(to + (left * in.channels), in.at(i / height, row, 0), count, in);
      std::fill(to + ((left + count) * in.channels), to + line, 0.0F);
    }
  });
  return {room, in.count, in.channels, height * line, line, in.channels, 1};
}

/// The layer's input, or a copy of it if its channels are not contiguous. Neither is padded.
class ChannelsLast {
 public:
  explicit ChannelsLast(const Layer& layer) : images{layer.in} {
    if (images.channel_stride == 1) return;
    const SlidingWindows whole{SlidingAxis::pointwise(layer.windows.rows.inputs),
                               SlidingAxis::pointwise(layer.windows.columns.inputs)};
    images = padded_images(images, whole,
                           copy_.emplace(images.count * images.channels * whole.inputs()).data());
  }

  Images images;

 private:
  std::optional<Scratch<float>> copy_;
};

}  // namespace devsel::detail::cpu
