#pragma once

// The product of two matrices, or of two equal batches of them, whose sizes already agree.

#include <devsel/ops/matmul/batch.hpp>
#include <devsel/ops/matmul/half_product.hpp>
#include <devsel/ops/matmul/plain_product.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel::detail {

/// a x b + bias, for operands of any strides, and under Autocast with rounded operands. Records no
/// gradient.
template <class T>
Tensor<T> product(const char* op, const Tensor<T>& a, const Tensor<T>& b,
                  const Tensor<T>& bias = {}) {
  if constexpr (HalfPrecision<T>) {
    return Tensor<T>{
        half_product<T>(op, *handle_of(a), *handle_of(b), handle_or_null(bias), dtype_of<T>)};
  } else if constexpr (Narrow<T>) {
    using Wide = compute_t<T>;
    return plain_product(op, a.template to<Wide>(), b.template to<Wide>()).template to<T>();
  } else {
    if (!std::same_as<T, float> || autocast_mode == nullptr) return plain_product(op, a, b, bias);
    return Tensor<T>{
        autocast_mode->multiply(op, *handle_of(a), *handle_of(b), handle_or_null(bias))};
  }
}

/// `x` broadcast to `batch`, as one batch of matrices.
template <class T>
Tensor<T> stacked_matrices(const Tensor<T>& x, const Shape& batch) {
  return x.expand(with_matrix(batch, x.size(-2), x.size(-1)))
      .reshape({batch.numel(), x.size(-2), x.size(-1)});
}

}  // namespace devsel::detail
