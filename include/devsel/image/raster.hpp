#pragma once

#include <csetjmp>
#include <cstddef>
#include <cstdint>

#include <devsel/io/common/input_file.hpp>
#include <devsel/tensor/tensor.hpp>

// What the decoders share.

namespace devsel::detail::image {

/// Decoded pixels: grey, grey and alpha, RGB, or RGB and alpha.
struct Raster {
  Tensor<std::uint8_t> bytes;  ///< [height, width, channels, bytes of a sample], high byte first.

  std::int64_t channels() const { return bytes.size(2); }
  std::int64_t sample_bytes() const { return bytes.size(3); }
};

/// A small file can declare a huge image, so this comes before anything is allocated for it.
inline void check_pixel_count(const io::InputFile& file, std::int64_t width, std::int64_t height,
                              std::int64_t max_pixels) {
  if (width * height > max_pixels) {
    file.reject("the image has {} x {} pixels, and .max_pixels is {}", width, height, max_pixels);
  }
}

/// libjpeg and libpng report an error by jumping to `target`. That skips destructors, so `calls`
/// must make no object that has one.
template <class Calls>
bool succeeds(std::jmp_buf& target, const Calls& calls) {
  if (setjmp(target) != 0) return false;  // NOLINT(modernize-avoid-setjmp-longjmp)
  calls();
  return true;
}

[[noreturn]] inline void jump_to(std::jmp_buf& target) {
  std::longjmp(target, 1);  // NOLINT(modernize-avoid-setjmp-longjmp)
}

}  // namespace devsel::detail::image
