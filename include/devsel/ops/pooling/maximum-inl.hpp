#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/pooling/cpu.hpp>
#include <devsel/ops/pooling/cpu/max_pool.hpp>
#include <devsel/ops/pooling/maximum.hpp>
#include <devsel/ops/pooling/passes.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

template <class Axis, class T>
ValuesAndIndices<T> max_pool_pass(const char* op, const Tensor<T>& x, const PoolingPass<Axis>& pass,
                                  bool with_indices) {
  const Tensor<T> images = as_contiguous(op, x);
  const Tensor<T> out = allocate<T>(op, pass.shape, x.device());
  Tensor<std::int64_t> winners;
  if (with_indices || needs_gradient(x))
    winners = allocate<std::int64_t>(op, pass.shape, x.device());

  Launch launch{op, x.device()};
  launch.run(MaxPool<Axis, T>{launch.write(out), launch.write(winners), launch.read(images),
                              pass.planes, pass.windows});
  if (!needs_gradient(x)) return {out, winners};

  const auto for_x = [op, pass, like = x.shape(), winners = Saved{winners}](const Tensor<T>& grad) {
    const Tensor<T> incoming = as_contiguous(op, grad);
    Tensor<T> result = allocate<T>(op, like, grad.device());
    Launch backward{op, grad.device()};
    backward.run(MaxPoolGradient<Axis, T>{backward.write(result), backward.read(incoming),
                                          backward.read(*winners), pass.planes, pass.windows});
    return result;
  };
  record(op, out, wrt(x, for_x));
  return {out, winners};
}

/// Two passes choose the same element of a window in a volume as one would, ties and NaN included.
template <class Size, class Axis, class T>
ValuesAndIndices<T> max_pool_over(const char* op, const Tensor<T>& x, const WindowAxes<Axis>& axes,
                                  bool with_indices) {
  const PoolingPass<Axis> first = pass_over_planes<Size>(x.shape(), axes);
  ValuesAndIndices<T> planes = max_pool_pass(op, x, first, with_indices);
  if constexpr (Size::rank < 3) {
    return planes;
  } else {
    const PoolingPass<Axis> second = pass_along_depth(x.shape(), axes);
    const ValuesAndIndices<T> volumes = max_pool_pass(op, planes.values, second, with_indices);
    if (!with_indices) return {volumes.values, {}};

    const Tensor<std::int64_t> indices = allocate<std::int64_t>(op, second.shape, x.device());
    Launch launch{op, x.device()};
    launch.run(VolumeWinners{launch.write(indices), launch.read(planes.indices),
                             launch.read(volumes.indices), axes[0].inputs, first.windows.inputs(),
                             first.windows.outputs(),
                             Grid{second.planes, second.windows.outputs()}});
    return {volumes.values, indices};
  }
}

template <FloatingPoint T, class Size>
ValuesAndIndices<T> max_pool(const Tensor<T>& x, Size kernel_size,
                             const MaxPoolOptionsFor<Size>& options, bool with_indices) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(max_pool<float, Size>, x, kernel_size, options, with_indices);
  } else {
    constexpr const char* op = name_for<Size>("max_pool1d", "max_pool2d", "max_pool3d");
    const WindowSettings<Size> settings{kernel_size, options.stride.value_or(kernel_size),
                                        options.padding, options.dilation, options.ceil_mode};
    return max_pool_over<Size>(op, x, pooling_axes(op, x.shape(), settings), with_indices);
  }
}

template <FloatingPoint T, class Size>
ValuesAndIndices<T> adaptive_max_pool(const Tensor<T>& x, Size output_size, bool with_indices) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(adaptive_max_pool<float, Size>, x, output_size, with_indices);
  } else {
    constexpr const char* op =
        name_for<Size>("adaptive_max_pool1d", "adaptive_max_pool2d", "adaptive_max_pool3d");
    const auto axes = adaptive_axes<AdaptiveAxis>(op, x.shape(), output_size);
    return max_pool_over<Size>(op, x, axes, with_indices);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS_AND_SIZES(max_pool);
DEVSEL_INSTANTIATE_FOR_FLOATS_AND_SIZES(adaptive_max_pool);

}  // namespace devsel::detail

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/pooling/cuda.cuh>
#endif
