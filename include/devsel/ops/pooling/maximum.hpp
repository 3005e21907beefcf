#pragma once

#include <devsel/ops/pooling/options.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

// Unless `with_indices`, the indices may be undefined.

template <FloatingPoint T, class Size>
ValuesAndIndices<T> max_pool(const Tensor<T>& x, Size kernel_size,
                             const MaxPoolOptionsFor<Size>& options, bool with_indices);

template <FloatingPoint T, class Size>
ValuesAndIndices<T> adaptive_max_pool(const Tensor<T>& x, Size output_size, bool with_indices);

}  // namespace detail

// The greatest element of each window, or NaN if the window contains one.

template <FloatingPoint T>
Tensor<T> max_pool1d(const Tensor<T>& x, Size1d kernel_size, const MaxPool1dOptions& options = {}) {
  return detail::max_pool(x, kernel_size, options, false).values;
}

template <FloatingPoint T>
Tensor<T> max_pool2d(const Tensor<T>& x, Size2d kernel_size, const MaxPoolOptions& options = {}) {
  return detail::max_pool(x, kernel_size, options, false).values;
}

template <FloatingPoint T>
Tensor<T> max_pool3d(const Tensor<T>& x, Size3d kernel_size, const MaxPool3dOptions& options = {}) {
  return detail::max_pool(x, kernel_size, options, false).values;
}

// The same, with each element's index in its flattened channel, or -1 if every tap is padding.

template <FloatingPoint T>
ValuesAndIndices<T> max_pool1d_with_indices(const Tensor<T>& x, Size1d kernel_size,
                                            const MaxPool1dOptions& options = {}) {
  return detail::max_pool(x, kernel_size, options, true);
}

template <FloatingPoint T>
ValuesAndIndices<T> max_pool2d_with_indices(const Tensor<T>& x, Size2d kernel_size,
                                            const MaxPoolOptions& options = {}) {
  return detail::max_pool(x, kernel_size, options, true);
}

template <FloatingPoint T>
ValuesAndIndices<T> max_pool3d_with_indices(const Tensor<T>& x, Size3d kernel_size,
                                            const MaxPool3dOptions& options = {}) {
  return detail::max_pool(x, kernel_size, options, true);
}

// Max pooling, with the windows chosen so that the result's last sizes are `output_size`.

template <FloatingPoint T>
Tensor<T> adaptive_max_pool1d(const Tensor<T>& x, Size1d output_size) {
  return detail::adaptive_max_pool(x, output_size, false).values;
}

template <FloatingPoint T>
Tensor<T> adaptive_max_pool2d(const Tensor<T>& x, Size2d output_size) {
  return detail::adaptive_max_pool(x, output_size, false).values;
}

template <FloatingPoint T>
Tensor<T> adaptive_max_pool3d(const Tensor<T>& x, Size3d output_size) {
  return detail::adaptive_max_pool(x, output_size, false).values;
}

// The same, with each element's index in its flattened channel.

template <FloatingPoint T>
ValuesAndIndices<T> adaptive_max_pool1d_with_indices(const Tensor<T>& x, Size1d output_size) {
  return detail::adaptive_max_pool(x, output_size, true);
}

template <FloatingPoint T>
ValuesAndIndices<T> adaptive_max_pool2d_with_indices(const Tensor<T>& x, Size2d output_size) {
  return detail::adaptive_max_pool(x, output_size, true);
}

template <FloatingPoint T>
ValuesAndIndices<T> adaptive_max_pool3d_with_indices(const Tensor<T>& x, Size3d output_size) {
  return detail::adaptive_max_pool(x, output_size, true);
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/pooling/maximum-inl.hpp>
#endif
