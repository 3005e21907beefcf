#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/window.hpp>
#include <devsel/ops/pooling/cpu.hpp>
#include <devsel/ops/pooling/cpu/max_pool.hpp>
#include <devsel/ops/pooling/pooling.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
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
  const Tensor<T> images = as_contiguous(op, x);
  Tensor<T> out = allocate<T>(op, windowed_shape(shape, windows), x.device());

  Launch launch{op, x.device()};
  launch.run(
      AveragePool<Axis, T>{launch.write(out), launch.read(images), plane_count(shape), windows});
  if (!needs_gradient(x)) return out;

  const auto for_x = [op, shape, windows](const Tensor<T>& grad) {
    const Tensor<T> incoming = as_contiguous(op, grad);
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

template <FloatingPoint T>
Tensor<T> max_pool2d(const Tensor<T>& x, Size2d kernel_size, const MaxPoolOptions& options) {
  static constexpr const char* op = "max_pool2d";
  const Shape shape = x.shape();
  const detail::SlidingWindows windows =
      detail::pooling_windows(op, shape,
                              {kernel_size, options.stride.value_or(kernel_size), options.padding,
                               options.dilation, options.ceil_mode});

  const Tensor<T> images = detail::as_contiguous(op, x);
  Tensor<T> out = detail::allocate<T>(op, detail::windowed_shape(shape, windows), x.device());
  Tensor<std::int64_t> winners;
  if (detail::needs_gradient(x))
    winners = detail::allocate<std::int64_t>(op, out.shape(), x.device());

  detail::Launch launch{op, x.device()};
  launch.run(detail::MaxPool<T>{launch.write(out), launch.write(winners), launch.read(images),
                                detail::plane_count(shape), windows});
  if (!detail::needs_gradient(x)) return out;

  const auto for_x = [shape, windows, winners](const Tensor<T>& grad) {
    const Tensor<T> incoming = detail::as_contiguous(op, grad);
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

template <FloatingPoint T>
Tensor<T> avg_pool2d(const Tensor<T>& x, Size2d kernel_size, const AvgPoolOptions& options) {
  const auto [rows, columns] = detail::pooling_windows(
      "avg_pool2d", x.shape(),
      {kernel_size, options.stride.value_or(kernel_size), options.padding, 1, options.ceil_mode});
  const detail::Windows<detail::SlidingAverage> windows{{rows, options.count_include_pad},
                                                        {columns, options.count_include_pad}};
  return detail::average_pool("avg_pool2d", x, windows);
}

template <FloatingPoint T>
Tensor<T> adaptive_avg_pool2d(const Tensor<T>& x, Size2d output_size) {
  constexpr const char* op = "adaptive_avg_pool2d";
  detail::check_images(op, x.shape());
  detail::check_size2d(op, "output_size", output_size, 1);

  // Global pooling uses mean, which can split one large window among threads.
  if (output_size == 1) return mean(x, {-2, -1}, true);

  const detail::Windows<detail::AdaptiveAverage> windows{{{x.size(-2), output_size.height}},
                                                         {{x.size(-1), output_size.width}}};
  return detail::average_pool(op, x, windows);
}

DEVSEL_INSTANTIATE_FOR_FLOATS(max_pool2d);
DEVSEL_INSTANTIATE_FOR_FLOATS(avg_pool2d);
DEVSEL_INSTANTIATE_FOR_FLOATS(adaptive_avg_pool2d);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/pooling/cuda.cuh>
#endif
