#pragma once

#include <cstdint>
#include <optional>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/matmul/product.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

template <class T>
Tensor<T> recorded_product(const Tensor<T>& a, const Tensor<T>& b) {
  Tensor<T> out = product("matmul", a, b);
  if constexpr (FloatingPoint<T>) {
    if (!needs_gradient(a, b)) return out;
    record("matmul", out,
           wrt(a,
               [b = Saved{b}](const Tensor<T>& grad) {
                 return product("matmul", grad, b->transpose(-1, -2));
               }),
           wrt(b, [a = Saved{a}](const Tensor<T>& grad) {
             return product("matmul", a->transpose(-1, -2), grad);
           }));
  }
  return out;
}

/// `x` as a matrix, with all but its last dimension flattened into one.
template <class T>
Tensor<T> as_rows(const Tensor<T>& x) {
  return x.dim() == 2 ? x : x.reshape({x.shape().product(0, x.dim() - 1), x.size(-1)});
}

/// The inverse of as_rows, for a result whose leading dimensions are those of `like`.
template <class T>
Tensor<T> from_rows(const Tensor<T>& rows, Shape like) {
  like[-1] = rows.size(-1);
  return like.dim() == 2 ? rows : rows.reshape(like);
}

/// `x` with `rank` dimensions, and with each expanded batch dimension that `other` has cut to
/// size 1.
template <class T>
Tensor<T> without_repeats(Tensor<T> x, const Tensor<T>& other, int rank) {
  while (x.dim() < rank) x = x.unsqueeze(0);
  for (int d = -other.dim(); d < -2; ++d) {
    if (x.stride(d) == 0 && x.size(d) > 1 && other.size(d) > 1) x = x.narrow(d, 0, 1);
  }
  return x;
}

/// Whether broadcasting `x` to `batch` would copy it, or its gradient, for each matrix.
template <class T>
bool is_costly_to_broadcast(const Tensor<T>& x, const Shape& batch) {
  if (batch_of(x.shape()) == batch) return false;
  const Layout all =
      expanded(handle_of(x)->layout, with_matrix(batch, x.size(-2), x.size(-1)), x.dtype());
  return needs_gradient(x) || !all.reshaped({batch.numel(), x.size(-2), x.size(-1)});
}

/// A product in which nothing is broadcast: the batch dimensions that only `a` has join its rows,
/// and those that only `b` has join its columns. Both have the same number of dimensions.
template <class T>
Tensor<T> folded_product(const Tensor<T>& a, const Tensor<T>& b) {
  const int row = a.dim() - 2;
  const int column = row + 1;
  Shape shared;
  Shape rows;
  Shape columns;
  for (int d = 0; d < row; ++d)
    (a.size(d) == b.size(d) ? shared : b.size(d) == 1 ? rows : columns).push_back(d);

  // The three groups in turn, as an order of the dimensions, with their sizes in the result.
  Shape order;
  Shape sizes;
  const auto append = [&](const Shape& dims, const Tensor<T>& x) {
    const int first = order.dim();
    for (const std::int64_t d : dims) {
      order.push_back(d);
      sizes.push_back(x.size(d));
    }
    return sizes.product(first, order.dim());
  };
  const std::int64_t batch = append(shared, a);
  const std::int64_t m = append(rows.with(rows.dim(), row), a);
  const std::int64_t n = append(columns.with(columns.dim(), column), b);

  // In each operand the other's dimensions have size 1, so that one order serves both.
  const Tensor<T> out = recorded_product(a.permute(order).reshape({batch, m, a.size(-1)}),
                                         b.permute(order).reshape({batch, b.size(-2), n}));
  Shape inverse = order;
  for (int d = 0; d < order.dim(); ++d) inverse[order[d]] = d;
  return out.view(sizes).permute(inverse).contiguous();
}

/// For operands of two dimensions or more.
template <class T>
Tensor<T> batched_product(const Tensor<T>& left, const Tensor<T>& right) {
  if (right.dim() == 2) return from_rows(recorded_product(as_rows(left), right), left.shape());

  const std::optional<Shape> batch = broadcast(batch_of(left.shape()), batch_of(right.shape()));
  if (!batch) {
    fail<ShapeError>("matmul: the batch dimensions of shapes {} and {} do not broadcast",
                     left.shape(), right.shape());
  }

  const Tensor<T> a = without_repeats(left, right, batch->dim() + 2);
  const Tensor<T> b = without_repeats(right, a, a.dim());
  if (is_costly_to_broadcast(a, *batch) || is_costly_to_broadcast(b, *batch))
    return folded_product(a, b);
  return recorded_product(stacked_matrices(a, *batch), stacked_matrices(b, *batch))
      .view(with_matrix(*batch, a.size(-2), b.size(-1)));
}

}  // namespace detail

template <class T, class U>
  requires detail::SameType<T, U> && Number<T>
Tensor<T> matmul(const Tensor<T>& a, const Tensor<U>& b) {
  detail::check_same_device("matmul", a.device(), b.device());
  if (a.dim() == 0 || b.dim() == 0) {
    detail::fail<ShapeError>("matmul: shapes {} and {} include a scalar; use * for that", a.shape(),
                             b.shape());
  }
  const std::int64_t depth = b.size(b.dim() == 1 ? 0 : -2);
  if (a.size(-1) != depth) {
    detail::fail<ShapeError>("matmul: shapes {} and {} cannot be multiplied ({} is not {})",
                             a.shape(), b.shape(), a.size(-1), depth);
  }

  if (a.dim() == 2 && b.dim() == 2) return detail::recorded_product(a, b);

  Tensor<T> out =
      detail::batched_product(a.dim() == 1 ? a.unsqueeze(0) : a, b.dim() == 1 ? b.unsqueeze(1) : b);
  if (a.dim() == 1) out = out.squeeze(-2);
  return b.dim() == 1 ? out.squeeze(-1) : out;
}

template <class T, class Weight, class Bias>
  requires(!detail::NarrowUnder<T, Weight>) && detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> linear(const Tensor<T>& x, const Tensor<Weight>& weight, const Tensor<Bias>& bias) {
  if (weight.dim() != 2 || x.dim() == 0 || x.size(-1) != weight.size(1)) {
    detail::fail<ShapeError>(
        "linear: an input of shape {} does not fit a weight of shape {}; expected [..., in] and "
        "[out, in]",
        x.shape(), weight.shape());
  }
  if (bias.defined() && bias.shape() != Shape{weight.size(0)}) {
    detail::fail<ShapeError>("linear: a bias of shape {} does not fit a weight of shape {}",
                             bias.shape(), weight.shape());
  }

  const Tensor<T> rows = detail::as_rows(x);
  const Tensor<T> out = detail::product("linear", rows, weight.t(), bias);
  if (detail::needs_gradient(rows, weight, bias)) {
    detail::record(
        "linear", out,
        wrt(rows, [weight = Saved{weight}](
                      const Tensor<T>& grad) { return detail::product("linear", grad, *weight); }),
        wrt(weight,
            [rows = Saved{rows}](const Tensor<T>& grad) {
              return detail::product("linear", grad.t(), *rows);
            }),
        wrt(bias, [](const Tensor<T>& grad) { return grad; }));
  }
  return detail::from_rows(out, x.shape());
}

DEVSEL_INSTANTIATE_FOR_NUMBERS(matmul);
DEVSEL_INSTANTIATE_FOR_FLOATS(linear);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/matmul/cuda.cuh>
#endif
