#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include <devsel/backend/common/reduce.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/indexing/gather_scatter.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel {
namespace detail {

template <Element T>
Tensor<T> added_at_index(const Tensor<T>& x, std::int64_t dim, const Tensor<std::int64_t>& index,
                         const Tensor<T>& source, T scale) {
  constexpr const char* op = "index_add";
  const int d = wrap_dim(op, dim, x.shape());
  if (x.dim() == 0)
    return added_at_index(x.flatten(), 0, index, source.flatten(), scale).squeeze(0);

  const Tensor<std::int64_t> places = slice_index(op, index, x.shape(), d);
  if (source.shape() != places.shape()) {
    fail<ShapeError>(
        "index_add: {} indices into dimension {} of shape {} need a source of shape {}, not {}",
        index.numel(), dim, x.shape(), places.shape(), source.shape());
  }

  using Sum = Combined<T>;
  const Tensor<T> terms = scale == T{1} ? source : source * scale;
  const Tensor<Sum> total{converted<Sum, T>(op, *handle_of(x))};
  scatter_add_into(op, total, d, places, terms.template to<Sum>());
  Tensor<T> out = total.template to<T>();

  if constexpr (FloatingPoint<T>) {
    if (!needs_gradient(x, terms)) return out;
    record(op, out, wrt(x, [](const Tensor<T>& grad) { return grad; }),
           wrt(terms, [d, places = Saved{places}](const Tensor<T>& grad) {
             return gather_along(op, grad, d, *places);
           }));
  }
  return out;
}

DEVSEL_INLINE std::optional<std::int64_t> padding_row(const char* op,
                                                      std::optional<std::int64_t> padding_idx,
                                                      std::int64_t rows) {
  if (!padding_idx) return std::nullopt;
  if (*padding_idx < -rows || *padding_idx >= rows) {
    fail<ShapeError>("{}: padding_idx {} is out of range for {} rows", op, *padding_idx, rows);
  }
  return *padding_idx < 0 ? *padding_idx + rows : *padding_idx;
}

}  // namespace detail

template <Storable T, detail::IndexType Index>
Tensor<T> index_select(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index) {
  constexpr const char* op = "index_select";
  const int d = detail::wrap_dim(op, dim, x.shape());
  if (x.dim() == 0) {
    if (index.numel() != 1)
      detail::fail<ShapeError>("{}: a scalar takes one index, not {}", op, index.numel());
    return index_select(x.flatten(), 0, index).squeeze(0);
  }
  return detail::gather_along(op, x, d, detail::slice_index(op, index, x.shape(), d));
}

template <Storable T, detail::IndexType Index>
Tensor<T> gather(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index) {
  const int d = detail::wrap_dim("gather", dim, x.shape());

  if (x.dim() == 0 && index.dim() > 0) return gather(x.flatten(), 0, index);
  if (x.dim() == 1 && index.dim() == 0) return gather(x, 0, index.flatten()).squeeze(0);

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

template <FloatingPoint T, detail::IndexType Index>
Tensor<T> embedding(const Tensor<Index>& index, const Tensor<T>& weight,
                    std::optional<std::int64_t> padding_idx) {
  constexpr const char* op = "embedding";
  const Shape table = weight.shape();
  if (table.dim() != 2) {
    detail::fail<ShapeError>("embedding: the weight must be a matrix, but has shape {}", table);
  }
  const std::optional<std::int64_t> padding = detail::padding_row(op, padding_idx, table[0]);

  const Tensor<std::int64_t> places = detail::slice_index(op, index.flatten(), table, 0);
  const Tensor<T> rows{detail::gathered(op, *handle_of(weight), 0, *handle_of(places))};
  Tensor<T> out = rows.view(index.shape().with(index.dim(), table[1])).detach();
  if (!detail::needs_gradient(weight)) return out;

  detail::record(
      op, out, wrt(weight, [table, padding, places = Saved{places}](const Tensor<T>& grad) {
        Tensor<T> total = detail::scattered(op, table, 0, *places, grad.reshape(places->shape()));
        if (padding) total[*padding].zero_();
        return total;
      }));
  return out;
}

namespace detail {

DEVSEL_INSTANTIATE_FOR_ELEMENTS(added_at_index);

}  // namespace detail

DEVSEL_INSTANTIATE_FOR_ELEMENTS(index_select);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(gather);
DEVSEL_INSTANTIATE_FOR_FLOATS(embedding);

}  // namespace devsel
