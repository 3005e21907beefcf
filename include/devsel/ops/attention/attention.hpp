#pragma once

#include <optional>

#include <devsel/ops/attention/attended.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

struct AttentionOptions {
  /// Broadcasts to [..., L, S]. Either bool, and true where a query may attend to a key, or of the
  /// query's type, and added to the scores.
  AnyTensor attn_mask = {};
  double dropout_p = 0;
  bool is_causal = false;            ///< Query i attends to keys 0 to i.
  std::optional<double> scale = {};  ///< By default, 1 / sqrt(E).
  bool enable_gqa =
      false;  ///< Lets the key and the value have fewer heads (dimension -3) than the query.
};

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
