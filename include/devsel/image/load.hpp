#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <string>

#include <devsel/core/option_checks.hpp>
#include <devsel/image/channels.hpp>
#include <devsel/image/jpeg.hpp>
#include <devsel/image/png.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/recognition.hpp>

namespace devsel {
namespace io {

/// The channels of a loaded image, whichever the file has. Each value is their number.
enum class ImageMode : std::uint8_t { gray = 1, gray_alpha = 2, rgb = 3, rgb_alpha = 4 };

/// Options for `load_image` and `ImageFolder`.
struct ImageOptions {
  ImageMode mode = ImageMode::rgb;        ///< The channels of the result.
  std::int64_t max_pixels = 178'956'970;  ///< A larger image is refused. This is Pillow's limit.
};

}  // namespace io

namespace detail::image {

/// The content decides the format, since many a .jpg is a PNG.
inline Raster decode(const io::InputFile& file, std::int64_t max_pixels) {
  const std::string start = file.text(0, io::head_size);
  if (start.starts_with(JpegDecoder::signature))
    return JpegDecoder{file}.decode(file.text(0, file.size()), max_pixels);
  if (start.starts_with(PngDecoder::signature))
    return PngDecoder{file}.decode(file.text(0, file.size()), max_pixels);

  io::reject_wrong_format("a JPEG or PNG file", file, start, "it has the signature of neither");
}

}  // namespace detail::image

namespace io {

/// Reads a JPEG or PNG file as [channels, height, width], on the CPU. Bytes run from 0 to 255, and
/// floats from 0 to 1. As in torchvision, the channels of a pixel are adjacent in memory.
template <class T = std::uint8_t>
  requires std::same_as<T, std::uint8_t> || std::same_as<T, float>
Tensor<T> load_image(const std::filesystem::path& path, const ImageOptions& options = {}) {
  detail::check_at_least("load_image", ".max_pixels", options.max_pixels, 1);

  const detail::io::InputFile file{"load_image", path};
  const detail::image::Raster raster = detail::image::decode(file, options.max_pixels);
  const auto channels = static_cast<std::int64_t>(options.mode);
  return detail::image::with_channels<T>(raster, channels).permute(2, 0, 1);
}

}  // namespace io
}  // namespace devsel
