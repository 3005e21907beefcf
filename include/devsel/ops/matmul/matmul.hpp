#pragma once

#include <cstdint>

#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

/// The batch dimensions of a shape or its strides: all but the last two.
inline Shape batch_of(const Shape& matrices) { return matrices.without(-1).without(-1); }

/// The shape [batch..., rows, columns].
inline Shape with_matrix(Shape batch, std::int64_t rows, std::int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

}  // namespace detail

/// torch.matmul: vectors, matrices, and batches that broadcast. Transposed views are not copied.
template <class T, class U = T>
  requires detail::SameType<T, U> && Number<T>
Tensor<T> matmul(const Tensor<T>& a, const Tensor<U>& b);

/// x times the transpose of `weight`, plus `bias` if that is defined, in one pass.
template <class T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> linear(const Tensor<T>& x, const Tensor<Weight>& weight, const Tensor<Bias>& bias = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/matmul/matmul-inl.hpp>
#endif
