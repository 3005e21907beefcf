#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/common/window.hpp>
#include <devsel/ops/convolution/convolution.hpp>
#include <devsel/ops/convolution/passes.hpp>
#include <devsel/ops/convolution/unfold.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

DEVSEL_INLINE void check_groups(const char* op, const char* name, std::int64_t channels,
                                std::int64_t groups) {
  if (groups > 0 && channels % groups == 0) return;
  fail<ShapeError>("{}: {} {} channels cannot be divided into {} groups", op, channels, name,
                   groups);
}

template <class Size>
SlidingAxes convolution_axes(const char* op, const Shape& input, const Shape& weight,
                             const ConvolutionOptionsFor<Size>& options) {
  check_weight_rank<Size>(op, weight, "out, in / groups");
  const SlidingAxes axes =
      windows_over(op, input, window_settings(trailing_size<Size>(weight), options));

  const std::int64_t channels = input[-Size::rank - 1];
  check_groups(op, "input", channels, options.groups);
  check_groups(op, "output", weight[0], options.groups);
  if (channels / options.groups != weight[1]) {
    fail<ShapeError>(
        "{}: an input of shape {} does not fit a weight of shape {} with groups={}; expected {} "
        "channels, not {}",
        op, input, weight, options.groups, weight[1] * options.groups, channels);
  }
  check_patches<Size>(op, channels, axes);
  return axes;
}

template <FloatingPoint T>
Tensor<T> convolve(const char* op, const ConvolutionPlan& plan, const Shape& shape,
                   const Tensor<T>& x, const Tensor<T>& weight, const Tensor<T>& bias) {
  const Tensor<T> images = autocast_operand(op, as_contiguous(op, x));
  const Tensor<T> filters = autocast_operand(op, as_contiguous(op, weight));
  const Tensor<T> offsets = as_contiguous(op, bias);
  Tensor<T> out = allocate<T>(op, shape, x.device());

  Launch launch{op, x.device()};
  run_convolution(launch, Convolve<T>{launch.write(out), launch.read(images), launch.read(filters),
                                      plan, launch.read(offsets)});
  if (!needs_gradient(x, weight, bias)) return out;

  const auto for_x = [op, plan, like = x.shape(), filters = Saved{filters}](const Tensor<T>& grad) {
    return convolution_gradient<ConvolveInputGradient<T>>(op, plan, like, grad, *filters);
  };
  const auto for_weight = [op, plan, like = weight.shape(),
                           images = Saved{images}](const Tensor<T>& grad) {
    return convolution_gradient<ConvolveWeightGradient<T>>(op, plan, like, grad, *images);
  };
  const auto for_bias = [rank = weight.dim() - 2](const Tensor<T>& grad) {
    return bias_gradient(grad, rank);
  };
  record(op, out, wrt(x, for_x), wrt(weight, for_weight), wrt(bias, for_bias));
  return out;
}

/// Each window along the depth becomes an image, with a channel for each of its planes.
template <class T>
Tensor<T> convolve_volumes(const char* op, const SlidingAxes& axes, std::int64_t groups,
                           const Tensor<T>& x, const Tensor<T>& weight, const Tensor<T>& bias) {
  const SlidingAxis& depth = axes[0];
  const SlidingWindows windows = axes.over_planes();
  const Shape stacked{batch_size<Size3d>(x.shape()), x.size(-4) * depth.kernel, depth.outputs,
                      windows.rows.inputs, windows.columns.inputs};
  const Tensor<T> images =
      depth_into_batch(unfolded_planes(op, x, axes.along_depth(windows.inputs()), stacked));

  const ConvolutionPlan plan{images.size(0), images.size(1), weight.size(0), groups, windows};
  const Shape shape{plan.batch, plan.out_channels, windows.rows.outputs, windows.columns.outputs};
  const Tensor<T> out = depth_from_batch(
      convolve(op, plan, shape, images, weight.flatten(1, 2), bias), depth.outputs);
  return x.dim() == 5 ? out : out.squeeze(0);
}

template <FloatingPoint T, class Size>
Tensor<T> convolution(const Tensor<T>& x, const Tensor<T>& weight, const Tensor<T>& bias,
                      const ConvolutionOptionsFor<Size>& options) {
  if constexpr (HalfPrecision<T>) {
    if (convolves_wide<Size>(x.device()))
      return computed_wide<T>(convolution<float, Size>, x, weight, bias, options);
  }

  constexpr const char* op = name_for<Size>("conv1d", "conv2d", "conv3d");
  const SlidingAxes axes = convolution_axes(op, x.shape(), weight.shape(), options);
  check_bias(op, bias, weight.size(0), weight.shape());

  if constexpr (Size::rank == 3 && !HalfPrecision<T>) {
    return convolve_volumes(op, axes, options.groups, x, weight, bias);
  } else {
    constexpr int channel_dim = -Size::rank - 1;
    const ConvolutionPlan plan{batch_size<Size>(x.shape()), x.size(channel_dim), weight.size(0),
                               options.groups, axes.over_planes()};
    Shape shape = axes.with_outputs(x.shape());
    shape[channel_dim] = plan.out_channels;
    return convolve(op, plan, shape, x, weight, bias);
  }
}

DEVSEL_INSTANTIATE_FOR_COMPUTE_FLOATS(convolve);
DEVSEL_INSTANTIATE_FOR_FLOATS_AND_SIZES(convolution);

}  // namespace devsel::detail

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/convolution/cuda.cuh>
#endif
