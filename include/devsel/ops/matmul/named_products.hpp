#pragma once

// PyTorch's names for special cases of matmul. They do not broadcast.

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/matmul/matmul.hpp>

namespace devsel {
namespace detail {

inline void check_ranks(const char* op, const Shape& a, const Shape& b, int a_rank, int b_rank) {
  if (a.dim() == a_rank && b.dim() == b_rank && (a_rank < 3 || a[0] == b[0])) return;
  fail<ShapeError>(
      "{}: shapes {} and {} must have {} and {} dimensions, and no batch that broadcasts; matmul "
      "takes others",
      op, a, b, a_rank, b_rank);
}

}  // namespace detail

template <Number T, class U>
Tensor<T> dot(const Tensor<T>& a, const Tensor<U>& b) {
  detail::check_ranks("dot", a.shape(), b.shape(), 1, 1);
  return matmul(a, b);
}

template <Number T, class U>
Tensor<T> mm(const Tensor<T>& a, const Tensor<U>& b) {
  detail::check_ranks("mm", a.shape(), b.shape(), 2, 2);
  return matmul(a, b);
}

template <Number T, class U>
Tensor<T> bmm(const Tensor<T>& a, const Tensor<U>& b) {
  detail::check_ranks("bmm", a.shape(), b.shape(), 3, 3);
  return matmul(a, b);
}

template <Number T, class U>
Tensor<T> outer(const Tensor<T>& a, const Tensor<U>& b) {
  detail::check_ranks("outer", a.shape(), b.shape(), 1, 1);
  return a.unsqueeze(1) * b;
}

struct AddmmOptions {
  double beta = 1;
  double alpha = 1;
};

/// beta * x + alpha * mm(a, b). With a beta of 0, the values of `x` are not read.
template <FloatingPoint T, class U, class V>
Tensor<T> addmm(const Tensor<T>& x, const Tensor<U>& a, const Tensor<V>& b,
                AddmmOptions options = {}) {
  Tensor<T> product = options.alpha == 1 ? mm(a, b) : mm(a, b) * options.alpha;
  const Tensor<T> addend = x.expand(product.shape());
  if (options.beta == 0) return product;
  return product + (options.beta == 1 ? addend : addend * options.beta);
}

}  // namespace devsel
