#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/window.hpp>
#include <devsel/ops/convolution/convolution.hpp>
#include <devsel/ops/convolution/cpu.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

DEVSEL_INLINE void check_groups(const char* op, const char* name, std::int64_t channels,
                                std::int64_t groups) {
  if (groups > 0 && channels % groups == 0) return;
  fail<ShapeError>("{}: {} {} channels cannot be divided into {} groups", op, channels, name,
                   groups);
}

DEVSEL_INLINE ConvolutionPlan plan_convolution(const Shape& input, const Shape& weight,
                                               const ConvolutionOptions& options) {
  if (weight.dim() != 4) {
    fail<ShapeError>("conv2d: expected a weight of shape [out, in / groups, kH, kW], but got {}",
                     weight);
  }
  const WindowSettings settings{
      {weight[2], weight[3]}, options.stride, options.padding, options.dilation};
  const SlidingWindows windows = settings.over("conv2d", input);

  check_groups("conv2d", "input", input[-3], options.groups);
  check_groups("conv2d", "output", weight[0], options.groups);
  if (input[-3] / options.groups != weight[1]) {
    fail<ShapeError>(
        "conv2d: an input of shape {} does not fit a weight of shape {} with groups={}; expected "
        "{} channels, not {}",
        input, weight, options.groups, weight[1] * options.groups, input[-3]);
  }

  const Shape patches{input[-3], weight[2], weight[3], windows.rows.outputs,
                      windows.columns.outputs};
  check_shape("conv2d", patches, DType::float64);
  return {input.dim() == 4 ? input[0] : 1, input[-3], weight[0], options.groups, windows};
}

/// Runs the kernel for the input's gradient, with the weight as `other`, or for the weight's
/// gradient, with the input as `other`.
template <template <class> class Kernel, class T>
Tensor<T> convolution_gradient(const ConvolutionPlan& plan, const Shape& shape,
                               const Tensor<T>& grad, const Tensor<T>& other) {
  if (grad.numel() == 0) return zeros<T>(shape, grad.device());

  const Tensor<T> incoming = as_contiguous("conv2d", grad);
  Tensor<T> out = allocate<T>("conv2d", shape, grad.device());
  Launch launch{"conv2d", grad.device()};
  launch.run(Kernel<T>{launch.write(out), launch.read(incoming), launch.read(other), plan});
  return out;
}

template <FloatingPoint T>
Tensor<T> convolve(const ConvolutionPlan& plan, const Tensor<T>& x, const Tensor<T>& weight,
                   const Tensor<T>& bias) {
  const Tensor<T> images = as_contiguous("conv2d", x);
  const Tensor<T> filters = as_contiguous("conv2d", weight);
  const Tensor<T> offsets = as_contiguous("conv2d", bias);
  Shape shape = windowed_shape(x.shape(), plan.windows);
  shape[-3] = plan.out_channels;
  Tensor<T> out = allocate<T>("conv2d", shape, x.device());

  Launch launch{"conv2d", x.device()};
  launch.run(Convolve<T>{launch.write(out), launch.read(images), launch.read(filters),
                         launch.read(offsets), plan});
  if (!needs_gradient(x, weight, bias)) return out;

  const auto for_x = [plan, like = x.shape(), filters = Saved{filters}](const Tensor<T>& grad) {
    return convolution_gradient<ConvolveInputGradient>(plan, like, grad, *filters);
  };
  const auto for_weight = [plan, like = weight.shape(),
                           images = Saved{images}](const Tensor<T>& grad) {
    return convolution_gradient<ConvolveWeightGradient>(plan, like, grad, *images);
  };
  const auto for_bias = [](const Tensor<T>& grad) { return sum(grad, {-2, -1}); };
  record("conv2d", out, wrt(x, for_x), wrt(weight, for_weight), wrt(bias, for_bias));
  return out;
}

}  // namespace detail

template <class T, class Weight, class Bias>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> conv2d(const Tensor<T>& x, const Tensor<Weight>& weight, const Tensor<Bias>& bias,
                 const ConvolutionOptions& options) {
  const detail::ConvolutionPlan plan = detail::plan_convolution(x.shape(), weight.shape(), options);
  if (bias.defined() && bias.shape() != Shape{plan.out_channels}) {
    detail::fail<ShapeError>("conv2d: a bias of shape {} does not fit a weight of shape {}",
                             bias.shape(), weight.shape());
  }
  return detail::convolve(plan, x, weight, bias);
}

namespace detail {

DEVSEL_INSTANTIATE_FOR_FLOATS(convolve);

}  // namespace detail

DEVSEL_INSTANTIATE_FOR_FLOATS(conv2d);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/convolution/cuda.cuh>
#endif
