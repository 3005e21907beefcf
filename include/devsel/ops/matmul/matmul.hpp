#pragma once

#include <concepts>

#include <devsel/ops/matmul/batch.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

/// ops/narrow has `linear` for these.
template <class T, class Weight>
concept NarrowUnder = std::same_as<T, float> && HalfPrecision<Weight>;

}  // namespace detail

/// torch.matmul: vectors, matrices, and batches that broadcast. Transposed views are not copied.
template <class T, class U = T>
  requires detail::SameType<T, U> && Number<T>
Tensor<T> matmul(const Tensor<T>& a, const Tensor<U>& b);

/// x times the transpose of `weight`, plus `bias` if that is defined, in one pass.
template <class T, class Weight = T, class Bias = T>
  requires(!detail::NarrowUnder<T, Weight>) && detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> linear(const Tensor<T>& x, const Tensor<Weight>& weight, const Tensor<Bias>& bias = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/matmul/matmul-inl.hpp>
#endif
