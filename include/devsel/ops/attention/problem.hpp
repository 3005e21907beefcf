#pragma once

#include <devsel/backend/common/dropout_mask.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::detail {

inline constexpr const char* attention_op = "scaled_dot_product_attention";

/// Attention's arguments, once they have been checked.
template <class T>
struct AttentionProblem {
  Tensor<T> query;
  Tensor<T> key;
  Tensor<T> value;
  Tensor<T> bias;  ///< At most one of these two is defined. It has two dimensions or more.
  Tensor<bool> visible;
  bool is_causal;
  double scale;
  double dropout_p;

  Shape scores_shape() const {
    return with_matrix(*broadcast(batch_of(query.shape()), batch_of(key.shape())), query.size(-2),
                       key.size(-2));
  }

  Shape batch() const { return *broadcast(batch_of(scores_shape()), batch_of(value.shape())); }
};

}  // namespace devsel::detail
