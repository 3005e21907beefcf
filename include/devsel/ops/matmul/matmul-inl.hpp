#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <devsel/backend/cpu/gemm/gemm.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

template <class T>
Matrices<T> read_matrices(Launch& launch, const Tensor<T>& x) {
  const Shape& strides = handle_of(x)->layout.strides;
  return {launch.read(x), strides.dim() == 3 ? strides[0] : 0, strides[-2], strides[-1]};
}

/// a x b + bias, for two matrices or two equal batches of them, of any strides. The sizes must
/// already agree. Records no gradient.
template <class T>
Tensor<T> product(const char* op, const Tensor<T>& a, const Tensor<T>& b,
                  const Tensor<T>& bias = {}) {
  Shape shape = a.shape();
  const std::int64_t k = std::exchange(shape[-1], b.size(-1));
  const Tensor<T> out = allocate<T>(op, shape, a.device());
  const Tensor<T> offsets = as_contiguous(op, bias);

  Launch launch{op, a.device()};
  launch.run(Gemm<T>{.batch = shape.product(0, shape.dim() - 2),
                     .m = shape[-2],
                     .n = shape[-1],
                     .k = k,
                     .a = read_matrices(launch, a),
                     .b = read_matrices(launch, b),
                     .bias = launch.read(offsets),
                     .out = launch.write(out)});
  return out;
}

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

/// For operands of two dimensions or more.
template <class T>
Tensor<T> batched_product(const Tensor<T>& a, const Tensor<T>& b) {
  if (b.dim() == 2) return from_rows(recorded_product(as_rows(a), b), a.shape());

  const std::optional<Shape> batch = broadcast(batch_of(a.shape()), batch_of(b.shape()));
  if (!batch) {
    fail<ShapeError>("matmul: the batch dimensions of shapes {} and {} do not broadcast", a.shape(),
                     b.shape());
  }

  const auto stacked = [&](const Tensor<T>& x) {
    return x.expand(with_matrix(*batch, x.size(-2), x.size(-1))).flatten(0, -3);
  };
  return recorded_product(stacked(a), stacked(b)).view(with_matrix(*batch, a.size(-2), b.size(-1)));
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
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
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
