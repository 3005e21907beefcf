#pragma once

#include <devsel/ops/attention/attended.hpp>
#include <devsel/ops/attention/options.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// softmax(query x transposed key * scale + mask) x value, for a query [..., L, E], a key
/// [..., S, E] and a value [..., S, Ev]. A query that may attend to nothing gives zeros, and what
/// is masked has no effect, even if it is NaN.
template <class T, class Key = T, class Value = T>
  requires detail::SameType<T, Key, Value> && FloatingPoint<T>
Tensor<T> scaled_dot_product_attention(const Tensor<T>& query, const Tensor<Key>& key,
                                       const Tensor<Value>& value,
                                       const AttentionOptions& options = {});

namespace detail {

/// Attention that holds all its weights, and returns them too. It does not take enable_gqa.
template <FloatingPoint T>
Attended<T> attention_with_weights(const Tensor<T>& query, const Tensor<T>& key,
                                   const Tensor<T>& value, const AttentionOptions& options);

}  // namespace detail

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/attention/attention-inl.hpp>
#endif
