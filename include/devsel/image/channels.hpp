#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/image/raster.hpp>

// Converts decoded pixels to the channels and the type that were asked for.

namespace devsel::detail::image {

/// One pixel of a raster whose samples have `Bytes` bytes.
template <int Bytes>
struct Pixel {
  static constexpr std::uint32_t full = Bytes == 1 ? 0xFF : 0xFFFF;

  const std::uint8_t* bytes;
  std::int64_t channels;

  std::uint32_t sample(std::int64_t channel) const {
    const std::uint8_t* at = bytes + (channel * Bytes);
    return Bytes == 1 ? at[0] : (at[0] * 256U) + at[1];
  }

  std::uint32_t color(int channel) const { return sample(channels < 3 ? 0 : channel); }
  std::uint32_t alpha() const { return channels % 2 == 0 ? sample(channels - 1) : full; }
};

/// ITU-R 601's luma, in the fixed point that Pillow uses.
constexpr std::uint32_t luma(std::uint32_t red, std::uint32_t green, std::uint32_t blue) {
  return ((red * 19595) + (green * 38470) + (blue * 7471) + 0x8000) >> 16;
}

template <class T, int Bytes>
void convert_pixels(const Raster& raster, const Tensor<T>& result) {
  // For bytes, the low half of a sample is dropped before any arithmetic, as in Pillow.
  constexpr int dropped_bits = std::same_as<T, float> ? 0 : 8 * (Bytes - 1);
  const auto stored = [](std::uint32_t sample) {
    if constexpr (std::same_as<T, float>)
      return static_cast<float>(sample) / Pixel<Bytes>::full;
    else
      return static_cast<std::uint8_t>(sample);
  };

  const std::int64_t channels = result.size(2);
  Pixel<Bytes> pixel{raster.bytes.data_ptr(), raster.channels()};
  const auto color = [&](int channel) { return pixel.color(channel) >> dropped_bits; };

  T* out = result.data_ptr();
  for (const T* end = out + result.numel(); out != end; pixel.bytes += pixel.channels * Bytes) {
    if (channels < 3) {
      *out++ = stored(luma(color(0), color(1), color(2)));
    } else {
      for (int channel = 0; channel < 3; ++channel) *out++ = stored(color(channel));
    }
    if (channels % 2 == 0) *out++ = stored(pixel.alpha() >> dropped_bits);
  }
}

/// [height, width, channels].
template <class T>
Tensor<T> with_channels(const Raster& raster, std::int64_t channels) {
  if constexpr (std::same_as<T, std::uint8_t>) {
    if (raster.channels() == channels && raster.sample_bytes() == 1) return raster.bytes.squeeze(3);
  }
  const auto result =
      allocate<T>("load_image", {raster.bytes.size(0), raster.bytes.size(1), channels}, Device{});
  (raster.sample_bytes() == 1 ? convert_pixels<T, 1> : convert_pixels<T, 2>)(raster, result);
  return result;
}

}  // namespace devsel::detail::image
