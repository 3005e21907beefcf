#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <devsel/ops/arithmetic.hpp>
#include <devsel/ops/gather_scatter.hpp>

// An index lies on its tensor's device, and runs from 0 up to the size. Any other value is a
// ShapeError: at once on the CPU, and on a GPU at the next read by the host.

namespace devsel {

/// The slices of `x` along `dim` that a one-dimensional `index` lists.
template <Storable T, detail::IndexType Index = std::int64_t>
Tensor<T> index_select(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index) {
  constexpr const char* op = "index_select";
  const int d = detail::existing_dim(op, dim, x.shape());
  return detail::gather_along(op, x, d, detail::slice_index(op, index, x.shape(), d));
}

/// out[i][j] = x[i][index[i][j]] for `dim` 1, and likewise for the others.
template <Storable T, detail::IndexType Index = std::int64_t>
Tensor<T> gather(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index) {
  const int d = detail::wrap_dim("gather", dim, x.shape());

  bool fits = index.dim() == x.dim();
  for (int other = 0; fits && other < x.dim(); ++other) {
    fits = other == d || index.size(other) <= x.size(other);
  }
  if (!fits) {
    detail::fail<ShapeError>(
        "gather: an index of shape {} does not fit in shape {} apart from dimension {}",
        index.shape(), x.shape(), dim);
  }
  return detail::gather_along("gather", x, d, index);
}

/// A copy of `x`, with `alpha` times slice i of `source` added to slice index[i].
template <class T, detail::IndexType Index = std::int64_t, class U = T,
          std::convertible_to<T> Alpha = T>
  requires detail::SameType<T, U> && Element<T>
Tensor<T> index_add(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index,
                    const Tensor<U>& source, Alpha alpha = 1) {
  constexpr const char* op = "index_add";
  const int d = detail::existing_dim(op, dim, x.shape());
  const Tensor<std::int64_t> places = detail::slice_index(op, index, x.shape(), d);
  if (source.shape() != places.shape()) {
    detail::fail<ShapeError>(
        "index_add: {} indices into dimension {} of shape {} need a source of shape {}, not {}",
        index.numel(), dim, x.shape(), places.shape(), source.shape());
  }

  using Sum = std::conditional_t<detail::WholeWord<T>, T, std::int32_t>;
  const T scale = detail::scalar_as<T>(op, alpha);
  const Tensor<T> terms = scale == T{1} ? source : source * scale;
  const Tensor<Sum> total{detail::converted<Sum, T>(op, *handle_of(x))};
  detail::scatter_add_into(op, total, d, places, terms.template to<Sum>());
  Tensor<T> out = total.template to<T>();

  if constexpr (std::floating_point<T>) {
    if (!detail::records(x, terms)) return out;
    detail::record(op, out, wrt(x, [](const Tensor<T>& grad) { return grad; }),
                   wrt(terms, [d, places = Saved{places}](const Tensor<T>& grad) {
                     return detail::gather_along(op, grad, d, *places);
                   }));
  }
  return out;
}

namespace detail {

/// The row that `padding_idx` stands for; a negative one counts from the end.
inline std::optional<std::int64_t> padding_row(const char* op,
                                               std::optional<std::int64_t> padding_idx,
                                               std::int64_t rows) {
  if (!padding_idx) return std::nullopt;
  if (*padding_idx < -rows || *padding_idx >= rows) {
    fail<ShapeError>("{}: padding_idx {} is out of range for {} rows", op, *padding_idx, rows);
  }
  return *padding_idx < 0 ? *padding_idx + rows : *padding_idx;
}

}  // namespace detail

/// The row of `weight` for each index. Row `padding_idx` gets no gradient.
template <std::floating_point T, detail::IndexType Index = std::int64_t>
Tensor<T> embedding(const Tensor<Index>& index, const Tensor<T>& weight,
                    std::optional<std::int64_t> padding_idx = std::nullopt) {
  constexpr const char* op = "embedding";
  const Shape table = weight.shape();
  if (table.dim() != 2) {
    detail::fail<ShapeError>("embedding: the weight must be a matrix, but has shape {}", table);
  }
  const std::optional<std::int64_t> padding = detail::padding_row(op, padding_idx, table[0]);

  const Tensor<std::int64_t> places = detail::slice_index(op, index.flatten(), table, 0);
  const Tensor<T> rows{detail::gathered(op, *handle_of(weight), 0, *handle_of(places))};
  Tensor<T> out = rows.view(index.shape().with(index.dim(), table[1])).detach();
  if (!detail::records(weight)) return out;

  detail::record(
      op, out, wrt(weight, [table, padding, places = Saved{places}](const Tensor<T>& grad) {
        Tensor<T> total = detail::scattered(op, table, 0, *places, grad.reshape(places->shape()));
        if (padding) total[*padding].zero_();
        return total;
      }));
  return out;
}

}  // namespace devsel
