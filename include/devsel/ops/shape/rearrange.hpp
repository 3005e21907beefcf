#pragma once

// Ops that put a tensor's elements in another order.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/reduction/reduce.hpp>

namespace devsel {

/// A copy, with the order reversed along `dims`.
template <Storable T>
Tensor<T> flip(const Tensor<T>& x, const Dims& dims) {
  const detail::DimSet set =
      dims.list().empty() ? detail::DimSet{} : detail::dim_set("flip", dims, x.shape());
  Tensor<T> out = set.empty() || x.dim() == 0 ? x.clone() : x;
  for (int d = 0; d < x.dim(); ++d) {
    if (set.contains(d)) out = index_select(out, d, arange(x.size(d) - 1, -1, -1, x.device()));
  }
  return out;
}

/// A copy, rotated by each shift along its dimension. With no `dims`, it rotates as if flattened.
template <Storable T>
Tensor<T> roll(const Tensor<T>& x, const Dims& shifts, const Dims& dims = {}) {
  if (dims.list().empty() && shifts.list().dim() == 1)
    return roll(x.flatten(), shifts, 0).view(x.shape());
  if (shifts.list().empty() || shifts.list().dim() != dims.list().dim()) {
    detail::fail<ShapeError>("roll: shifts {} need one of the dimensions {} each", shifts.list(),
                             dims.list());
  }

  Tensor<T> out = x;
  for (int i = 0; i < dims.list().dim(); ++i) {
    const int d = detail::existing_dim("roll", dims.list()[i], x.shape());
    const std::int64_t cut = x.size(d) == 0 ? 0 : -(shifts.list()[i] % x.size(d));
    out = cat({out.slice(d, cut), out.slice(d, 0, cut)}, d);
  }
  return out;
}

/// [..., C * r * r, H, W] becomes [..., C, H * r, W * r].
template <Storable T>
Tensor<T> pixel_shuffle(const Tensor<T>& x, std::int64_t factor) {
  if (x.dim() < 3 || factor < 1 || factor > INT32_MAX || x.size(-3) % (factor * factor) != 0) {
    detail::fail<ShapeError>("pixel_shuffle: shape {} needs channels that the square of {} divides",
                             x.shape(), factor);
  }

  Shape shape = x.shape();
  shape[-3] /= factor * factor;
  const Tensor<T> cells =
      x.reshape({shape.product(0, x.dim() - 2), factor, factor, shape[-2], shape[-1]});
  shape[-2] *= factor;
  shape[-1] *= factor;
  return cells.permute({0, 3, 1, 4, 2}).clone().view(shape);
}

/// The inverse of pixel_shuffle.
template <Storable T>
Tensor<T> pixel_unshuffle(const Tensor<T>& x, std::int64_t factor) {
  if (x.dim() < 3 || factor < 1 || factor > INT32_MAX || x.size(-2) % factor != 0 ||
      x.size(-1) % factor != 0) {
    detail::fail<ShapeError>("pixel_unshuffle: shape {} needs a height and a width that {} divides",
                             x.shape(), factor);
  }

  Shape shape = x.shape();
  shape[-2] /= factor;
  shape[-1] /= factor;
  const Tensor<T> cells =
      x.reshape({shape.product(0, x.dim() - 2), shape[-2], factor, shape[-1], factor});
  shape[-3] *= factor * factor;
  return cells.permute({0, 2, 4, 1, 3}).clone().view(shape);
}

/// A view of each slice along `dim`, without that dimension.
template <Storable T>
std::vector<Tensor<T>> unbind(const Tensor<T>& x, std::int64_t dim = 0) {
  const int d = detail::existing_dim("unbind", dim, x.shape());
  std::vector<Tensor<T>> slices;
  slices.reserve(static_cast<std::size_t>(x.size(d)));
  for (std::int64_t i = 0; i < x.size(d); ++i) slices.push_back(x.select(d, i));
  return slices;
}

/// A copy of `x` that has `src` in place of `x.select(dim, index)`.
template <Storable T>
Tensor<T> select_scatter(const Tensor<T>& x, const Tensor<T>& src, std::int64_t dim,
                         std::int64_t index) {
  Tensor<T> out = x.clone();
  out.select(dim, index).copy_(src);
  return out;
}

/// A copy of `x` that has `src` in place of `x.slice(dim, start, end, step)`.
template <Storable T>
Tensor<T> slice_scatter(const Tensor<T>& x, const Tensor<T>& src, std::int64_t dim = 0,
                        std::int64_t start = 0, std::optional<detail::Integer> end = std::nullopt,
                        std::int64_t step = 1) {
  Tensor<T> out = x.clone();
  out.slice(dim, start, end, step).copy_(src);
  return out;
}

// The member functions that PyTorch also has as free ones.

template <Storable T>
Tensor<T> unflatten(const Tensor<T>& x, std::int64_t dim, const Shape& sizes) {
  return x.unflatten(dim, sizes);
}

template <Storable T>
Tensor<T> movedim(const Tensor<T>& x, std::int64_t source, std::int64_t destination) {
  return x.movedim(source, destination);
}

}  // namespace devsel
