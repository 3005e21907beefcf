#pragma once

#include <devsel/ops/matmul/batch.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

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
