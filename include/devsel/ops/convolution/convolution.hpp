#pragma once

#include <cstdint>

#include <devsel/ops/convolution/kernel.hpp>
#include <devsel/ops/convolution/options.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

/// Throws unless `groups` divides `channels`. `name` is "input" or "output", for the message.
void check_groups(const char* op, const char* name, std::int64_t channels, std::int64_t groups);

/// A convolution of sequences or images whose arguments have been checked. The result has `shape`.
template <FloatingPoint T>
Tensor<T> convolve(const char* op, const ConvolutionPlan& plan, const Shape& shape,
                   const Tensor<T>& x, const Tensor<T>& weight, const Tensor<T>& bias);

/// conv1d, conv2d or conv3d.
template <FloatingPoint T, class Size>
Tensor<T> convolution(const Tensor<T>& x, const Tensor<T>& weight, const Tensor<T>& bias,
                      const ConvolutionOptionsFor<Size>& options);

}  // namespace detail

/// Slides `weight`, [out, in / groups, k], along `x`, which is [N, in, L] or [in, L].
template <class T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> conv1d(const Tensor<T>& x, const Tensor<Weight>& weight, const Tensor<Bias>& bias = {},
                 const Convolution1dOptions& options = {}) {
  return detail::convolution(x, weight, bias, options);
}

/// Slides `weight`, [out, in / groups, kH, kW], over `x`, which is [N, in, H, W] or [in, H, W].
template <class T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> conv2d(const Tensor<T>& x, const Tensor<Weight>& weight, const Tensor<Bias>& bias = {},
                 const ConvolutionOptions& options = {}) {
  return detail::convolution(x, weight, bias, options);
}

/// Slides `weight`, [out, in / groups, kD, kH, kW], through `x`, which is [N, in, D, H, W] or
/// [in, D, H, W].
template <class T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> conv3d(const Tensor<T>& x, const Tensor<Weight>& weight, const Tensor<Bias>& bias = {},
                 const Convolution3dOptions& options = {}) {
  return detail::convolution(x, weight, bias, options);
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/convolution/convolution-inl.hpp>
#endif
