#pragma once

#include <devsel/ops/convolution/options.hpp>
#include <devsel/tensor/tensor.hpp>

// A transposed convolution adds a copy of the weight to the result for each element of its input,
// scaled by that element. It is the gradient of a convolution with respect to its input.

namespace devsel {
namespace detail {

template <class Size>
void check_output_padding(const char* op, const TransposedOptionsFor<Size>& options);

/// conv_transpose1d, conv_transpose2d or conv_transpose3d.
template <FloatingPoint T, class Size>
Tensor<T> transposed_convolution(const Tensor<T>& x, const Tensor<T>& weight, const Tensor<T>& bias,
                                 const TransposedOptionsFor<Size>& options);

}  // namespace detail

/// `x` is [N, in, L] or [in, L], and `weight` is [in, out / groups, k].
template <class T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> conv_transpose1d(const Tensor<T>& x, const Tensor<Weight>& weight,
                           const Tensor<Bias>& bias = {},
                           const TransposedConvolution1dOptions& options = {}) {
  return detail::transposed_convolution(x, weight, bias, options);
}

/// `x` is [N, in, H, W] or [in, H, W], and `weight` is [in, out / groups, kH, kW].
template <class T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> conv_transpose2d(const Tensor<T>& x, const Tensor<Weight>& weight,
                           const Tensor<Bias>& bias = {},
                           const TransposedConvolutionOptions& options = {}) {
  return detail::transposed_convolution(x, weight, bias, options);
}

/// `x` is [N, in, D, H, W] or [in, D, H, W], and `weight` is [in, out / groups, kD, kH, kW].
template <class T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> conv_transpose3d(const Tensor<T>& x, const Tensor<Weight>& weight,
                           const Tensor<Bias>& bias = {},
                           const TransposedConvolution3dOptions& options = {}) {
  return detail::transposed_convolution(x, weight, bias, options);
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/convolution/transposed-inl.hpp>
#endif
