#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include <devsel/image/transforms.hpp>
#include <devsel/ops/random/random.hpp>

// These draw from devsel's generator, so in a loader they follow its seed. A batch gets one draw.

namespace devsel {
namespace transforms {

/// Options for `random_resized_crop`.
struct RandomResizedCropOptions {
  std::pair<double, double> scale = {0.08, 1};  ///< The range of the crop's share of the area.
  std::pair<double, double> ratio = {3. / 4, 4. / 3};  ///< The range of its width over its height.
  Interpolation mode = Interpolation::bilinear;        ///< How it is resized.
};

}  // namespace transforms

namespace detail::image {

inline double uniform(double low, double high) {
  return std::lerp(low, high, devsel::rand<double>({}, DeviceType::cpu).item());
}

template <Element T>
Tensor<T> crop_anywhere(const Tensor<T>& image, Size2d size) {
  const auto start = [](std::int64_t spare) {
    return randint<std::int64_t>(spare + 1, {}, DeviceType::cpu).item();
  };
  const std::int64_t top = start(image.size(-2) - size.height);
  const std::int64_t left = start(image.size(-1) - size.width);
  return transforms::crop(image, top, left, size.height, size.width);
}

inline void check_range(const char* option, std::pair<double, double> range) {
  if (range.first > 0 && range.first <= range.second && std::isfinite(range.second)) return;
  fail<Error>("random_resized_crop: {} must be a range of positive numbers, not {} to {}", option,
              range.first, range.second);
}

template <Element T>
Tensor<T> random_region(const Tensor<T>& image,
                        const transforms::RandomResizedCropOptions& options) {
  const auto height = static_cast<double>(image.size(-2));
  const auto width = static_cast<double>(image.size(-1));
  const auto [narrowest, widest] = options.ratio;

  for (int attempt = 0; attempt < 10; ++attempt) {
    const double area = height * width * uniform(options.scale.first, options.scale.second);
    const double ratio = std::exp(uniform(std::log(narrowest), std::log(widest)));
    const double rows = std::rint(std::sqrt(area / ratio));
    const double columns = std::rint(std::sqrt(area * ratio));
    if (rows >= 1 && rows <= height && columns >= 1 && columns <= width)
      return crop_anywhere(image, {std::llrint(rows), std::llrint(columns)});
  }

  // The image is too thin for most draws, so take the largest part of it that has an allowed ratio.
  const std::int64_t rows = std::llrint(std::clamp(width / narrowest, 1.0, height));
  const std::int64_t columns = std::llrint(std::clamp(height * widest, 1.0, width));
  return transforms::center_crop(image, {rows, columns});
}

}  // namespace detail::image

namespace transforms {

/// A crop at a random place, after `padding` zeros are added on each side.
template <Element T>
Tensor<T> random_crop(const Tensor<T>& image, Size2d size, std::int64_t padding = 0) {
  detail::image::size_of("random_crop", image);
  detail::image::check_size("random_crop", size);
  detail::check_at_least("random_crop", "padding", padding, 0);

  const Tensor<T> padded = padding == 0 ? image : pad(image, {padding, padding, padding, padding});
  if (size.height > padded.size(-2) || size.width > padded.size(-1)) {
    detail::fail<ShapeError>("random_crop: size {} does not fit in shape {}", size, padded.shape());
  }
  return detail::image::crop_anywhere(padded, size);
}

/// A crop of random area, proportions and place, resized to `size`.
template <detail::image::PixelType T>
Tensor<T> random_resized_crop(const Tensor<T>& image, Size2d size,
                              const RandomResizedCropOptions& options = {}) {
  detail::image::size_of("random_resized_crop", image);
  detail::image::check_range(".scale", options.scale);
  detail::image::check_range(".ratio", options.ratio);
  return resize(detail::image::random_region(image, options), size, options.mode);
}

/// Swaps left and right, with probability `p`.
template <Element T>
Tensor<T> random_horizontal_flip(const Tensor<T>& image, double p = 0.5) {
  detail::check_fraction("random_horizontal_flip", "p", p);
  return detail::image::uniform(0, 1) < p ? horizontal_flip(image) : image;
}

}  // namespace transforms
}  // namespace devsel
