#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/pooling/average.hpp>
#include <devsel/ops/pooling/cpu.hpp>
#include <devsel/ops/pooling/passes.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

template <class Axis, class T>
Tensor<T> average_pass(const char* op, const Tensor<T>& x, const PoolingPass<Axis>& pass) {
  const Tensor<T> images = as_contiguous(op, x);
  Tensor<T> out = allocate<T>(op, pass.shape, x.device());

  Launch launch{op, x.device()};
  launch.run(
      AveragePool<Axis, T>{launch.write(out), launch.read(images), pass.planes, pass.windows});
  if (!needs_gradient(x)) return out;

  const auto for_x = [op, pass, like = x.shape()](const Tensor<T>& grad) {
    const Tensor<T> incoming = as_contiguous(op, grad);
    Tensor<T> result = allocate<T>(op, like, grad.device());
    Launch backward{op, grad.device()};
    backward.run(AveragePoolGradient<Axis, T>{backward.write(result), backward.read(incoming),
                                              pass.planes, pass.windows});
    return result;
  };
  record(op, out, wrt(x, for_x));
  return out;
}

template <class Size, class Axis, class T>
Tensor<T> average_over(const char* op, const Tensor<T>& x, const WindowAxes<Axis>& axes) {
  Tensor<T> out = average_pass(op, x, pass_over_planes<Size>(x.shape(), axes));
  if constexpr (Size::rank == 3) out = average_pass(op, out, pass_along_depth(x.shape(), axes));
  return out;
}

template <FloatingPoint T, class Size>
Tensor<T> avg_pool(const Tensor<T>& x, Size kernel_size, const AvgPoolOptionsFor<Size>& options) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(avg_pool<float, Size>, x, kernel_size, options);
  } else {
    constexpr const char* op = name_for<Size>("avg_pool1d", "avg_pool2d", "avg_pool3d");
    const WindowSettings<Size> settings{kernel_size, options.stride.value_or(kernel_size),
                                        options.padding, 1, options.ceil_mode};
    const SlidingAxes windows = pooling_axes(op, x.shape(), settings);

    WindowAxes<SlidingAverage> axes{Size::rank};
    for (int d = 0; d < Size::rank; ++d) axes[d] = {windows[d], options.count_include_pad};

    if (options.divisor_override) {
      if (*options.divisor_override == 0) fail<Error>("{}: divisor_override must not be 0", op);
      // A window's divisor is the product of those of its axes.
      for (int d = 0; d < Size::rank; ++d) axes[d].fixed_divisor = 1;
      axes[Size::rank - 1].fixed_divisor = *options.divisor_override;
    }
    return average_over<Size>(op, x, axes);
  }
}

template <FloatingPoint T, class Size>
Tensor<T> adaptive_avg_pool(const Tensor<T>& x, Size output_size) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(adaptive_avg_pool<float, Size>, x, output_size);
  } else {
    constexpr const char* op =
        name_for<Size>("adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_avg_pool3d");
    const auto axes = adaptive_axes<AdaptiveAverage>(op, x.shape(), output_size);
    if (output_size != 1) return average_over<Size>(op, x, axes);

    // Global pooling uses mean, which can split one large window among threads.
    if constexpr (Size::rank == 1) return mean(x, -1, true);
    if constexpr (Size::rank == 2) return mean(x, {-2, -1}, true);
    if constexpr (Size::rank == 3) return mean(x, {-3, -2, -1}, true);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS_AND_SIZES(avg_pool);
DEVSEL_INSTANTIATE_FOR_FLOATS_AND_SIZES(adaptive_avg_pool);

}  // namespace devsel::detail

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/pooling/cuda.cuh>
#endif
