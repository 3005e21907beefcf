#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/core/size2d.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/resample/interpolate.hpp>

#include <devsel/ops/arithmetic/in_place.hpp>
#include <devsel/ops/comparison/clamp.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/shape/pad.hpp>
#include <devsel/ops/shape/rearrange.hpp>

// torchvision's transforms, for [..., channels, height, width] on either device.

namespace devsel {
namespace detail::image {

template <class T>
concept PixelType = FloatingPoint<T> || std::same_as<T, std::uint8_t>;

inline Size2d size_of(const char* op, const AnyTensor& image) {
  if (image.dim() < 3 || image.size(-1) == 0 || image.size(-2) == 0)
    fail<ShapeError>("{}: shape {} is not [..., channels, height, width]", op, image.shape());
  return {image.size(-2), image.size(-1)};
}

inline void check_size(const char* op, Size2d size) {
  check_at_least(op, "the height", size.height, 1);
  check_at_least(op, "the width", size.width, 1);
}

/// One value, or one for each channel, in a shape that broadcasts over an image.
template <FloatingPoint T>
Tensor<T> per_channel(const char* name, const std::vector<double>& values, const Tensor<T>& image) {
  if (values.size() != 1 && std::ssize(values) != image.size(-3)) {
    fail<ShapeError>("normalize: {} has {} values, and shape {} has {} channels", name,
                     values.size(), image.shape(), image.size(-3));
  }
  for (const double value : values) check_finite("normalize", name, value);
  return from_vector(values, {-1, 1, 1}, DeviceType::cpu).template to<T>().to(image.device());
}

/// Where a centred window starts. Python rounds a half to even, and padding puts less in front.
inline std::int64_t centered(std::int64_t whole, std::int64_t window) {
  if (window > whole) return -((window - whole) / 2);
  return std::llrint(static_cast<double>(whole - window) / 2);
}

}  // namespace detail::image

namespace transforms {

/// Bytes from 0 to 255 as floats from 0 to 1, like ToTensor.
inline Tensor<float> to_float(const Tensor<std::uint8_t>& image) {
  return image.to<float>().div_(255);
}

/// Resizes to `{height, width}`. The bilinear and bicubic modes are antialiased.
template <detail::image::PixelType T>
Tensor<T> resize(const Tensor<T>& image, Size2d size,
                 Interpolation mode = Interpolation::bilinear) {
  const Size2d old_size = detail::image::size_of("resize", image);
  detail::image::check_size("resize", size);
  if (size == old_size) return image;

  if constexpr (FloatingPoint<T>) {
    const bool is_smooth = mode == Interpolation::bilinear || mode == Interpolation::bicubic;
    const Tensor<T> resized =
        interpolate(image.flatten(0, -3).unsqueeze(0),
                    {.size = {size.height, size.width}, .mode = mode, .antialias = is_smooth});
    Shape shape = image.shape();
    shape[-2] = size.height;
    shape[-1] = size.width;
    return resized.view(shape);
  } else {
    Tensor<float> resized = resize(image.template to<float>(), size, mode);
    if (mode == Interpolation::bicubic) resized = clamp(resized, 0, 255);
    return round(resized).template to<T>();
  }
}

/// Resizes the shorter side to `shorter`, and keeps the proportions.
template <detail::image::PixelType T>
Tensor<T> resize(const Tensor<T>& image, std::integral auto shorter,
                 Interpolation mode = Interpolation::bilinear) {
  const Size2d size = detail::image::size_of("resize", image);
  const std::int64_t wanted = detail::Integer{shorter};
  const std::int64_t present = std::min(size.height, size.width);
  if (wanted < 1 || wanted > INT64_MAX / std::max(size.height, size.width))
    detail::fail<Error>("resize: the shorter side cannot be {}", wanted);
  return resize(image, Size2d{size.height * wanted / present, size.width * wanted / present}, mode);
}

/// A view of a rectangle. If it reaches outside the image, a copy that is padded with zeros.
template <Element T>
Tensor<T> crop(const Tensor<T>& image, std::int64_t top, std::int64_t left, std::int64_t height,
               std::int64_t width) {
  detail::image::size_of("crop", image);
  detail::image::check_size("crop", {height, width});

  const auto cut = [](const Tensor<T>& x, int dim, std::int64_t start, std::int64_t length) {
    const std::int64_t before = -std::clamp<std::int64_t>(start, -length, 0);
    const std::int64_t first = std::clamp<std::int64_t>(start, 0, x.size(dim));
    const std::int64_t inside = std::min(length - before, x.size(dim) - first);
    const std::int64_t after = length - before - inside;

    Tensor<T> part = x.narrow(dim, first, inside);
    if (inside == length) return part;
    return dim == -1 ? pad(part, {before, after}) : pad(part, {0, 0, before, after});
  };
  return cut(cut(image, -2, top, height), -1, left, width);
}

/// The middle of the image, padded with zeros if that is smaller.
template <Element T>
Tensor<T> center_crop(const Tensor<T>& image, Size2d size) {
  const Size2d whole = detail::image::size_of("center_crop", image);
  detail::image::check_size("center_crop", size);
  return crop(image, detail::image::centered(whole.height, size.height),
              detail::image::centered(whole.width, size.width), size.height, size.width);
}

/// Swaps left and right.
template <Element T>
Tensor<T> horizontal_flip(const Tensor<T>& image) {
  return flip(image, -1);
}

/// Swaps top and bottom.
template <Element T>
Tensor<T> vertical_flip(const Tensor<T>& image) {
  return flip(image, -2);
}

/// `(image - mean) / stddev`, with one value or with one for each channel.
template <FloatingPoint T>
Tensor<T> normalize(const Tensor<T>& image, const std::vector<double>& mean,
                    const std::vector<double>& stddev) {
  detail::image::size_of("normalize", image);
  if (std::ranges::count(stddev, 0.0) > 0) throw Error("normalize: stddev cannot be 0");
  return (image - detail::image::per_channel("mean", mean, image)) /
         detail::image::per_channel("stddev", stddev, image);
}

}  // namespace transforms
}  // namespace devsel
