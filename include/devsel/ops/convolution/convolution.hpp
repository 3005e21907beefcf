#pragma once

#include <cstdint>

#include <devsel/ops/common/window.hpp>
#include <devsel/ops/convolution/kernel.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

struct ConvolutionOptions {
  detail::ByNameOnly by_name_only = {};
  Size2d stride = 1;
  Size2d padding = 0;  ///< Zeros, on both sides.
  Size2d dilation = 1;
  std::int64_t groups = 1;
};

namespace detail {

/// Throws unless `groups` divides `channels`. `name` is "input" or "output", for the message.
void check_groups(const char* op, const char* name, std::int64_t channels, std::int64_t groups);

/// Checks conv2d's shapes and options, and works out the sizes that its kernels need.
ConvolutionPlan plan_convolution(const Shape& input, const Shape& weight,
                                 const ConvolutionOptions& options);

/// conv2d, once its arguments have been checked.
template <FloatingPoint T>
Tensor<T> convolve(const ConvolutionPlan& plan, const Tensor<T>& x, const Tensor<T>& weight,
                   const Tensor<T>& bias);

}  // namespace detail

/// Slides `weight`, [out, in / groups, kH, kW], over `x`, which is [N, in, H, W] or [in, H, W].
template <class T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> conv2d(const Tensor<T>& x, const Tensor<Weight>& weight, const Tensor<Bias>& bias = {},
                 const ConvolutionOptions& options = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/convolution/convolution-inl.hpp>
#endif
