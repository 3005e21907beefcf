#pragma once

// The plans here are those of the convolution that goes the other way: its input is our result.

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/common/window.hpp>
#include <devsel/ops/convolution/convolution.hpp>
#include <devsel/ops/convolution/passes.hpp>
#include <devsel/ops/convolution/transposed.hpp>
#include <devsel/ops/convolution/unfold.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

template <class Size>
void check_output_padding(const char* op, const TransposedOptionsFor<Size>& options) {
  check_size(op, "output_padding", options.output_padding, 0);
  for (int d = 0; d < Size::rank; ++d) {
    if (options.output_padding[d] < larger(options.stride[d], options.dilation[d])) continue;
    fail<ShapeError>("{}: output_padding {} must be less than stride {} or dilation {}", op,
                     options.output_padding, options.stride, options.dilation);
  }
}

template <class Size>
SlidingAxes transposed_axes(const char* op, const Shape& input, const Shape& weight,
                            const TransposedOptionsFor<Size>& options) {
  check_weight_rank<Size>(op, weight, "in, out / groups");
  const WindowSettings<Size> settings = window_settings(trailing_size<Size>(weight), options);
  check_windows(op, settings);
  check_output_padding(op, options);
  const SlidingAxes axes = windows_giving(op, input, settings, options.output_padding);

  const std::int64_t channels = input[-Size::rank - 1];
  if (channels != weight[0]) {
    fail<ShapeError>(
        "{}: an input of shape {} does not fit a weight of shape {}; expected {} channels, not {}",
        op, input, weight, weight[0], channels);
  }
  if (channels == 0) fail<ShapeError>("{}: an input of shape {} has no channels", op, input);
  check_groups(op, "input", channels, options.groups);
  check_patches<Size>(op, weight[1] * options.groups, axes);
  return axes;
}

template <class T>
Tensor<T> convolve_transposed(const char* op, const ConvolutionPlan& plan, const Shape& shape,
                              const Tensor<T>& x, const Tensor<T>& weight, const Tensor<T>& bias) {
  const Tensor<T> images = autocast_operand(op, as_contiguous(op, x));
  const Tensor<T> filters = autocast_operand(op, as_contiguous(op, weight));
  const Tensor<T> offsets = as_contiguous(op, bias);
  Tensor<T> out = allocate<T>(op, shape, x.device());

  Launch launch{op, x.device()};
  run_convolution(
      launch, ConvolveInputGradient<T>{launch.write(out), launch.read(images), launch.read(filters),
                                       plan, launch.read(offsets)});
  if (!needs_gradient(x, weight, bias)) return out;

  const auto for_x = [op, plan, like = x.shape(), filters = Saved{filters}](const Tensor<T>& grad) {
    return convolution_gradient<Convolve<T>>(op, plan, like, grad, *filters);
  };
  const auto for_weight = [op, plan, like = weight.shape(),
                           images = Saved{images}](const Tensor<T>& grad) {
    return convolution_gradient<ConvolveWeightGradient<T>>(op, plan, like, *images, grad);
  };
  const auto for_bias = [rank = weight.dim() - 2](const Tensor<T>& grad) {
    return bias_gradient(grad, rank);
  };
  record(op, out, wrt(x, for_x), wrt(weight, for_weight), wrt(bias, for_bias));
  return out;
}

/// Each plane of the input gives a plane for each tap along the depth, and those are then summed.
template <class T>
Tensor<T> convolve_volumes_transposed(const char* op, const SlidingAxes& axes, std::int64_t groups,
                                      const Shape& shape, const Tensor<T>& x,
                                      const Tensor<T>& weight, const Tensor<T>& bias) {
  const SlidingAxis& depth = axes[0];
  const SlidingWindows windows = axes.over_planes();
  const Tensor<T> images = depth_into_batch(x.dim() == 5 ? x : x.unsqueeze(0));

  const ConvolutionPlan plan{images.size(0), shape[-4] * depth.kernel, images.size(1), groups,
                             windows};
  const Shape stacked{plan.batch, plan.in_channels, windows.rows.inputs, windows.columns.inputs};
  const Tensor<T> planes = depth_from_batch(
      convolve_transposed(op, plan, stacked, images, weight.flatten(1, 2), {}), depth.outputs);

  const Tensor<T> out = folded_planes(op, planes, axes.along_depth(windows.inputs()), shape);
  return bias.defined() ? out + bias.view({shape[-4], 1, 1, 1}) : out;
}

template <FloatingPoint T, class Size>
Tensor<T> transposed_convolution(const Tensor<T>& x, const Tensor<T>& weight, const Tensor<T>& bias,
                                 const TransposedOptionsFor<Size>& options) {
  if constexpr (HalfPrecision<T>) {
    if (convolves_wide<Size>(x.device()))
      return computed_wide<T>(transposed_convolution<float, Size>, x, weight, bias, options);
  }

  constexpr const char* op =
      name_for<Size>("conv_transpose1d", "conv_transpose2d", "conv_transpose3d");
  constexpr int channel_dim = -Size::rank - 1;

  const SlidingAxes axes = transposed_axes(op, x.shape(), weight.shape(), options);
  Shape shape = axes.with_inputs(x.shape());
  shape[channel_dim] = weight.size(1) * options.groups;
  check_shape(op, shape, dtype_of<T>);
  check_bias(op, bias, shape[channel_dim], weight.shape());

  if constexpr (Size::rank == 3 && !HalfPrecision<T>) {
    return convolve_volumes_transposed(op, axes, options.groups, shape, x, weight, bias);
  } else {
    const ConvolutionPlan plan{batch_size<Size>(shape), shape[channel_dim], weight.size(0),
                               options.groups, axes.over_planes()};
    return convolve_transposed(op, plan, shape, x, weight, bias);
  }
}

DEVSEL_INSTANTIATE_FOR_SIZES(check_output_padding);
DEVSEL_INSTANTIATE_FOR_FLOATS_AND_SIZES(transposed_convolution);

}  // namespace devsel::detail
