#pragma once

#include <cstdint>

#include <devsel/ops/pooling/options.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

template <FloatingPoint T, class Size>
Tensor<T> max_unpool(const Tensor<T>& x, const Tensor<std::int64_t>& indices, Size kernel_size,
                     const MaxUnpoolOptionsFor<Size>& options);

}  // namespace detail

// Zeros, with each element of `x` put back where max pooling found it. If an index is repeated in a
// channel, the CPU keeps the last of its elements, and a GPU keeps any one.

template <FloatingPoint T>
Tensor<T> max_unpool1d(const Tensor<T>& x, const Tensor<std::int64_t>& indices, Size1d kernel_size,
                       const MaxUnpool1dOptions& options = {}) {
  return detail::max_unpool(x, indices, kernel_size, options);
}

template <FloatingPoint T>
Tensor<T> max_unpool2d(const Tensor<T>& x, const Tensor<std::int64_t>& indices, Size2d kernel_size,
                       const MaxUnpoolOptions& options = {}) {
  return detail::max_unpool(x, indices, kernel_size, options);
}

template <FloatingPoint T>
Tensor<T> max_unpool3d(const Tensor<T>& x, const Tensor<std::int64_t>& indices, Size3d kernel_size,
                       const MaxUnpool3dOptions& options = {}) {
  return detail::max_unpool(x, indices, kernel_size, options);
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/pooling/unpool-inl.hpp>
#endif
