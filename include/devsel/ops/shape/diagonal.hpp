#pragma once

// Diagonals and triangles. An offset of 0 is the main diagonal, and a positive one lies above it.

#include <algorithm>
#include <cstdint>

#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/factories/factories.hpp>

namespace devsel {
namespace detail {

template <Element T>
Tensor<T> triangle(const char* op, const Tensor<T>& x, std::int64_t offset, bool is_lower) {
  if (x.dim() < 2)
    fail<ShapeError>("{}: shape {} is not that of a matrix, or a batch of them", op, x.shape());

  const std::int64_t first = std::clamp(offset, -x.size(-2), x.size(-1));
  const auto edge = arange(first, first + x.size(-2), x.device()).unsqueeze(1);
  const auto columns = arange(x.size(-1), x.device());
  return where(is_lower ? columns <= edge : columns >= edge, x, T{0});
}

}  // namespace detail

/// A copy with zeros above the diagonal.
template <Element T>
Tensor<T> tril(const Tensor<T>& x, std::int64_t offset = 0) {
  return detail::triangle("tril", x, offset, true);
}

/// A copy with zeros below the diagonal.
template <Element T>
Tensor<T> triu(const Tensor<T>& x, std::int64_t offset = 0) {
  return detail::triangle("triu", x, offset, false);
}

/// A view, with the diagonal as its last dimension.
template <Storable T>
Tensor<T> diagonal(const Tensor<T>& x, std::int64_t offset = 0, std::int64_t dim1 = 0,
                   std::int64_t dim2 = 1) {
  return x.diagonal(offset, dim1, dim2);
}

/// Square matrices that have the last dimension of `x` on a diagonal, and zeros elsewhere. Their
/// rows and columns are dimensions `dim1` and `dim2` of the result.
template <Storable T>
Tensor<T> diag_embed(const Tensor<T>& x, std::int64_t offset = 0, std::int64_t dim1 = -2,
                     std::int64_t dim2 = -1) {
  const int last = detail::existing_dim("diag_embed", -1, x.shape());
  const int down = detail::wrap_dim("diag_embed", dim1, x.dim() + 1, x.shape());
  const int across = detail::wrap_dim("diag_embed", dim2, x.dim() + 1, x.shape());
  if (down == across)
    detail::fail<ShapeError>("diag_embed: dimensions {} and {} must differ", dim1, dim2);

  const std::int64_t side = x.size(last) + (offset < 0 ? -offset : offset);
  const Shape batch = x.shape().without(last);
  Tensor<T> out = zeros<T>(
      batch.with(std::min(down, across), side).with(std::max(down, across), side), x.device());
  out.diagonal(offset, down, across).copy_(x);
  return out;
}

/// The diagonal matrix of a vector, or a copy of a matrix's diagonal.
template <Storable T>
Tensor<T> diag(const Tensor<T>& x, std::int64_t offset = 0) {
  if (x.dim() != 1 && x.dim() != 2)
    detail::fail<ShapeError>("diag: shape {} is neither a vector's nor a matrix's", x.shape());
  return x.dim() == 1 ? diag_embed(x, offset) : x.diagonal(offset).clone();
}

}  // namespace devsel
