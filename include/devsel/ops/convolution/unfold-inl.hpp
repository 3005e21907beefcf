#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/common/window.hpp>
#include <devsel/ops/convolution/passes.hpp>
#include <devsel/ops/convolution/unfold.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

template <class Kernel, class T>
Tensor<T> move_patches(const char* op, const Tensor<T>& x, const ConvolutionPlan& plan,
                       const Shape& shape) {
  const Tensor<T> in = as_contiguous(op, x);
  Tensor<T> out = allocate<T>(op, shape, x.device());
  Launch launch{op, x.device()};
  launch.run(Kernel{launch.write(out), launch.read(in), plan});
  return out;
}

/// `planes` is the shape of the side that is not unfolded.
template <class Forward, class Backward, class T>
Tensor<T> move_patches_with_gradient(const char* op, const Tensor<T>& x,
                                     const SlidingWindows& windows, const Shape& planes,
                                     const Shape& shape) {
  const std::int64_t count = planes.numel() == 0 ? 0 : planes.numel() / windows.inputs();
  const ConvolutionPlan plan{1, count, 0, 1, windows};
  Tensor<T> out = move_patches<Forward>(op, x, plan, shape);
  if (!needs_gradient(x)) return out;

  const auto for_x = [op, plan, like = x.shape()](const Tensor<T>& grad) {
    return move_patches<Backward>(op, grad, plan, like);
  };
  record(op, out, wrt(x, for_x));
  return out;
}

template <FloatingPoint T>
Tensor<T> unfolded_planes(const char* op, const Tensor<T>& planes, const SlidingWindows& windows,
                          const Shape& shape) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(unfolded_planes<float>, op, planes, windows, shape);
  } else {
    return move_patches_with_gradient<UnfoldPatches<T>, FoldPatches<T>>(op, planes, windows,
                                                                        planes.shape(), shape);
  }
}

template <FloatingPoint T>
Tensor<T> folded_planes(const char* op, const Tensor<T>& patches, const SlidingWindows& windows,
                        const Shape& shape) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(folded_planes<float>, op, patches, windows, shape);
  } else {
    return move_patches_with_gradient<FoldPatches<T>, UnfoldPatches<T>>(op, patches, windows, shape,
                                                                        shape);
  }
}

template <class Size>
SlidingWindows patch_windows(const char* op, const Shape& images, Size kernel_size,
                             const FoldOptions& options) {
  const SlidingAxes axes = windows_over<Size>(
      op, images, {kernel_size, options.stride, options.padding, options.dilation});
  check_patches<Size>(op, larger(images[-3], 1), axes);
  return axes.over_planes();
}

DEVSEL_INSTANTIATE_FOR_FLOATS(unfolded_planes);
DEVSEL_INSTANTIATE_FOR_FLOATS(folded_planes);

}  // namespace detail

template <FloatingPoint T>
Tensor<T> unfold(const Tensor<T>& x, Size2d kernel_size, const FoldOptions& options) {
  const detail::SlidingWindows windows =
      detail::patch_windows("unfold", x.shape(), kernel_size, options);

  Shape shape = x.shape().without(x.dim() - 1);
  shape[-2] *= kernel_size.height * kernel_size.width;
  shape[-1] = windows.outputs();
  return detail::unfolded_planes("unfold", x, windows, shape);
}

template <FloatingPoint T>
Tensor<T> fold(const Tensor<T>& x, Size2d output_size, Size2d kernel_size,
               const FoldOptions& options) {
  detail::check_size("fold", "output_size", output_size, 1);
  detail::check_size("fold", "kernel_size", kernel_size, 1);
  const std::int64_t taps = kernel_size.height * kernel_size.width;
  if ((x.dim() != 2 && x.dim() != 3) || x.size(-2) % taps != 0) {
    detail::fail<ShapeError>(
        "fold: expected an input of shape [N, C * {0}, L] or [C * {0}, L] for kernel_size {1}, but "
        "got {2}",
        taps, kernel_size, x.shape());
  }

  Shape shape = x.shape().with(x.dim(), output_size.width);
  shape[-3] /= taps;
  shape[-2] = output_size.height;
  const detail::SlidingWindows windows = detail::patch_windows("fold", shape, kernel_size, options);
  if (windows.outputs() != x.size(-1)) {
    detail::fail<ShapeError>("fold: output_size {} has {} windows, but an input of shape {} has {}",
                             output_size, windows.outputs(), x.shape(), x.size(-1));
  }
  return detail::folded_planes("fold", x, windows, shape);
}

DEVSEL_INSTANTIATE_FOR_FLOATS(unfold);
DEVSEL_INSTANTIATE_FOR_FLOATS(fold);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/convolution/cuda.cuh>
#endif
