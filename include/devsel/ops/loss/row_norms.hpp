#pragma once

// Norms along the last dimension. No power overflows before its root is taken, and the gradient at
// zero is zero.

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/math/power.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/ops/reduction/reduce.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel::detail {

template <class T>
Tensor<T> euclidean_row_norms(const char* op, const Tensor<T>& x) {
  Tensor<T> norms =
      reduce<EuclideanNorm>(op, x, dim_set(op, -1, x.shape()), false).template to<T>();
  if (!needs_gradient(x)) return norms;

  record(op, norms, wrt(x, [x = Saved{x}, y = Saved{norms}](const Tensor<T>& grad) {
           return *x / where(*y == 0, 1, *y).unsqueeze(-1) * grad.unsqueeze(-1);
         }));
  return norms;
}

/// For any `p` above 0.
template <class T>
Tensor<T> row_norms(const char* op, const Tensor<T>& x, double p) {
  if (x.dim() == 0) return abs(x);
  if (p == 2) return euclidean_row_norms(op, x);
  if (p == 1 || x.size(-1) == 0) return sum(abs(x), -1);
  if (p == math::infinity<double>) return amax(abs(x), -1);

  const Tensor<T> sizes = abs(x.detach());
  const Tensor<T> scale = clamp(amax(sizes, -1), math::least_normal<T>, math::highest<T>);
  Tensor<T> norms = scale * pow(sum(pow(sizes / scale.unsqueeze(-1), p), -1), 1 / p);
  if (!needs_gradient(x)) return norms;

  record(op, norms, wrt(x, [p, x = Saved{x}, y = Saved{norms}](const Tensor<T>& grad) {
           const Tensor<T> slope = sign(*x) * pow(abs(*x) / y->unsqueeze(-1), p - 1);
           return where(*x == 0, 0, slope) * grad.unsqueeze(-1);
         }));
  return norms;
}

}  // namespace devsel::detail
