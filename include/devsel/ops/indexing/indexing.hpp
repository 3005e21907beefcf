#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <devsel/tensor/tensor.hpp>

// An index tensor must be on the same device as the tensor that it indexes, with values from 0 to
// size - 1. Any other value is a ShapeError, thrown at once on the CPU, and for a GPU when the host
// next reads a result.

namespace devsel {
namespace detail {

template <Element T>
Tensor<T> added_at_index(const Tensor<T>& x, std::int64_t dim, const Tensor<std::int64_t>& index,
                         const Tensor<T>& source, T scale);

/// The row that `padding_idx` stands for; a negative one counts from the end.
std::optional<std::int64_t> padding_row(const char* op, std::optional<std::int64_t> padding_idx,
                                        std::int64_t rows);

}  // namespace detail

/// The slices of `x` along `dim` that a one-dimensional `index` lists.
template <Storable T, detail::IndexType Index = std::int64_t>
Tensor<T> index_select(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index);

/// out[i][j] = x[i][index[i][j]] for `dim` 1, and likewise for the others.
template <Storable T, detail::IndexType Index = std::int64_t>
Tensor<T> gather(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index);

/// A copy of `x`, with `alpha` times slice i of `source` added to slice index[i].
template <class T, detail::IndexType Index = std::int64_t, class U = T,
          std::convertible_to<T> Alpha = T>
  requires detail::SameType<T, U> && Element<T>
Tensor<T> index_add(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index,
                    const Tensor<U>& source, Alpha alpha = 1) {
  return detail::added_at_index(x, dim, index, source, detail::scalar_as<T>("index_add", alpha));
}

/// The row of `weight` for each index. Row `padding_idx` gets no gradient.
template <FloatingPoint T, detail::IndexType Index = std::int64_t>
Tensor<T> embedding(const Tensor<Index>& index, const Tensor<T>& weight,
                    std::optional<std::int64_t> padding_idx = std::nullopt);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/indexing/indexing-inl.hpp>
#endif
