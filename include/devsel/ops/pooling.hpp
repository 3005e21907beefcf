#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <devsel/cpu/max_pool.hpp>
#include <devsel/cpu/pooling.hpp>
#include <devsel/ops/reduction.hpp>
#include <devsel/ops/window.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/launch.hpp>

// Each of these takes [N, C, H, W] or [C, H, W], and pools every plane on its own.

namespace devsel {
namespace detail {

/// A Size2d that is the kernel's size unless it is given. std::optional would refuse `{2, 1}`.
class PoolStride {
 public:
  PoolStride() = default;
  PoolStride(Size2d size) : size_{size} {}
  PoolStride(std::int64_t both) : size_{both} {}
  PoolStride(std::int64_t height, std::int64_t width) : size_{Size2d{height, width}} {}

  Size2d value_or(Size2d kernel_size) const { return size_.value_or(kernel_size); }

 private:
  std::optional<Size2d> size_;
};

}  // namespace detail

struct MaxPoolOptions {
  detail::ByNameOnly by_name_only = {};
  detail::PoolStride stride = {};  ///< A Size2d. By default, the kernel's.
  Size2d padding = 0;
  Size2d dilation = 1;
  bool ceil_mode = false;
};

struct AvgPoolOptions {
  detail::ByNameOnly by_name_only = {};
  detail::PoolStride stride = {};  ///< A Size2d. By default, the kernel's.
  Size2d padding = 0;
  bool ceil_mode = false;
  bool count_include_pad = true;
};

namespace detail {

inline SlidingWindows pooling_windows(const char* op, const Shape& images,
                                      const WindowSettings& settings) {
  const SlidingWindows windows = settings.over(op, images);
  for (const SlidingAxis& axis : {windows.rows, windows.columns}) {
    if (axis.padding <= axis.kernel / 2) continue;
    fail<ShapeError>("{}: padding {} is more than half of kernel_size {}", op, settings.padding,
                     settings.kernel_size);
  }
  return windows;
}

inline std::int64_t plane_count(const Shape& images) { return images.product(0, images.dim() - 2); }

template <class Axis, class T>
Tensor<T> average_pool(const char* op, const Tensor<T>& x, const Windows<Axis>& windows) {
  const Shape shape = x.shape();
  const Tensor<T> images = packed(op, x);
  Tensor<T> out = allocate<T>(op, windowed_shape(shape, windows), x.device());

  Launch launch{op, x.device()};
  launch.run(
      AveragePool<Axis, T>{launch.write(out), launch.read(images), plane_count(shape), windows});
  if (!records(x)) return out;

  const auto for_x = [op, shape, windows](const Tensor<T>& grad) {
    const Tensor<T> incoming = packed(op, grad);
    Tensor<T> result = allocate<T>(op, shape, grad.device());
    Launch backward{op, grad.device()};
    backward.run(AveragePoolGradient<Axis, T>{backward.write(result), backward.read(incoming),
                                              plane_count(shape), windows});
    return result;
  };
  record(op, out, wrt(x, for_x));
  return out;
}

}  // namespace detail

/// The greatest element of each window; NaN where there is one.
template <std::floating_point T>
Tensor<T> max_pool2d(const Tensor<T>& x, Size2d kernel_size, const MaxPoolOptions& options = {}) {
  static constexpr const char* op = "max_pool2d";
  const Shape shape = x.shape();
  const detail::SlidingWindows windows =
      detail::pooling_windows(op, shape,
                              {kernel_size, options.stride.value_or(kernel_size), options.padding,
                               options.dilation, options.ceil_mode});

  const Tensor<T> images = detail::packed(op, x);
  Tensor<T> out = detail::allocate<T>(op, detail::windowed_shape(shape, windows), x.device());
  Tensor<std::int64_t> winners;
  if (detail::records(x)) winners = detail::allocate<std::int64_t>(op, out.shape(), x.device());

  detail::Launch launch{op, x.device()};
  launch.run(detail::MaxPool<T>{launch.write(out), launch.write(winners), launch.read(images),
                                detail::plane_count(shape), windows});
  if (!detail::records(x)) return out;

  const auto for_x = [shape, windows, winners](const Tensor<T>& grad) {
    const Tensor<T> incoming = detail::packed(op, grad);
    Tensor<T> result = detail::allocate<T>(op, shape, grad.device());
    detail::Launch backward{op, grad.device()};
    backward.run(detail::MaxPoolGradient<T>{backward.write(result), backward.read(incoming),
                                            backward.read(winners), detail::plane_count(shape),
                                            windows});
    return result;
  };
  detail::record(op, out, wrt(x, for_x));
  return out;
}

/// The mean of each window.
template <std::floating_point T>
Tensor<T> avg_pool2d(const Tensor<T>& x, Size2d kernel_size, const AvgPoolOptions& options = {}) {
  const auto [rows, columns] = detail::pooling_windows(
      "avg_pool2d", x.shape(),
      {kernel_size, options.stride.value_or(kernel_size), options.padding, 1, options.ceil_mode});
  const detail::Windows<detail::SlidingAverage> windows{{rows, options.count_include_pad},
                                                        {columns, options.count_include_pad}};
  return detail::average_pool("avg_pool2d", x, windows);
}

/// The means of as many windows as make each plane `output_size`.
template <std::floating_point T>
Tensor<T> adaptive_avg_pool2d(const Tensor<T>& x, Size2d output_size) {
  constexpr const char* op = "adaptive_avg_pool2d";
  detail::check_images(op, x.shape());
  detail::check_size2d(op, "output_size", output_size, 1);

  // A reduction can share one large window among threads.
  if (output_size == 1) return mean(x, {-2, -1}, true);

  const detail::Windows<detail::AdaptiveAverage> windows{{{x.size(-2), output_size.height}},
                                                         {{x.size(-1), output_size.width}}};
  return detail::average_pool(op, x, windows);
}

}  // namespace devsel
