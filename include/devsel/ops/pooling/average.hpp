#pragma once

#include <devsel/ops/pooling/options.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

template <FloatingPoint T, class Size>
Tensor<T> avg_pool(const Tensor<T>& x, Size kernel_size, const AvgPoolOptionsFor<Size>& options);

template <FloatingPoint T, class Size>
Tensor<T> adaptive_avg_pool(const Tensor<T>& x, Size output_size);

}  // namespace detail

// The mean of each window.

template <FloatingPoint T>
Tensor<T> avg_pool1d(const Tensor<T>& x, Size1d kernel_size, const AvgPool1dOptions& options = {}) {
  return detail::avg_pool(x, kernel_size, options);
}

template <FloatingPoint T>
Tensor<T> avg_pool2d(const Tensor<T>& x, Size2d kernel_size, const AvgPoolOptions& options = {}) {
  return detail::avg_pool(x, kernel_size, options);
}

template <FloatingPoint T>
Tensor<T> avg_pool3d(const Tensor<T>& x, Size3d kernel_size, const AvgPool3dOptions& options = {}) {
  return detail::avg_pool(x, kernel_size, options);
}

// Average pooling, with the windows chosen so that the result's last sizes are `output_size`.

template <FloatingPoint T>
Tensor<T> adaptive_avg_pool1d(const Tensor<T>& x, Size1d output_size) {
  return detail::adaptive_avg_pool(x, output_size);
}

template <FloatingPoint T>
Tensor<T> adaptive_avg_pool2d(const Tensor<T>& x, Size2d output_size) {
  return detail::adaptive_avg_pool(x, output_size);
}

template <FloatingPoint T>
Tensor<T> adaptive_avg_pool3d(const Tensor<T>& x, Size3d output_size) {
  return detail::adaptive_avg_pool(x, output_size);
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/pooling/average-inl.hpp>
#endif
