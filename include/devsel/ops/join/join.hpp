#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include <devsel/tensor/tensor.hpp>

// Joining tensors into a new one, and cutting one into views.

namespace devsel {
namespace detail {

template <Storable T>
Tensor<T> concatenated(const std::vector<Tensor<T>>& tensors, std::int64_t dim);

template <Storable T>
Tensor<T> stacked(const std::vector<Tensor<T>>& tensors, std::int64_t dim);

template <Storable T>
std::vector<Tensor<T>> split_by_sizes(const Tensor<T>& x, const std::vector<std::int64_t>& sizes,
                                      std::int64_t dim);

template <Storable T>
std::vector<Tensor<T>> split_evenly(const Tensor<T>& x, std::int64_t split_size, std::int64_t dim);

}  // namespace detail

/// Joins tensors along an existing dimension.
template <Storable T>
Tensor<T> cat(const std::vector<Tensor<T>>& tensors, std::int64_t dim = 0) {
  return detail::concatenated(tensors, dim);
}

template <Storable T>
Tensor<T> cat(std::initializer_list<Tensor<T>> tensors, std::int64_t dim = 0) {
  return cat(std::vector<Tensor<T>>(tensors), dim);
}

/// Joins tensors of one shape along a new dimension.
template <Storable T>
Tensor<T> stack(const std::vector<Tensor<T>>& tensors, std::int64_t dim = 0) {
  return detail::stacked(tensors, dim);
}

template <Storable T>
Tensor<T> stack(std::initializer_list<Tensor<T>> tensors, std::int64_t dim = 0) {
  return stack(std::vector<Tensor<T>>(tensors), dim);
}

// These two overloads exist only to give a clear compile error for a braced list of mixed types.

template <bool HasOneType = false>
auto cat(std::initializer_list<AnyTensor> /*tensors*/, std::int64_t /*dim*/ = 0) {
  static_assert(HasOneType, "devsel: cat takes tensors of one element type; use .to<T>()");
}

template <bool HasOneType = false>
auto stack(std::initializer_list<AnyTensor> /*tensors*/, std::int64_t /*dim*/ = 0) {
  static_assert(HasOneType, "devsel: stack takes tensors of one element type; use .to<T>()");
}

/// Views of the given sizes along `dim`. The sizes must add up to the size of that dimension.
template <Storable T>
std::vector<Tensor<T>> split(const Tensor<T>& x, const std::vector<std::int64_t>& sizes,
                             std::int64_t dim = 0) {
  return detail::split_by_sizes(x, sizes, dim);
}

/// Views of `split_size` along `dim`. The last may be shorter.
template <Storable T>
std::vector<Tensor<T>> split(const Tensor<T>& x, std::int64_t split_size, std::int64_t dim = 0) {
  return detail::split_evenly(x, split_size, dim);
}

/// At most `chunks` views along `dim`, all of one size but the last.
template <Storable T>
std::vector<Tensor<T>> chunk(const Tensor<T>& x, std::int64_t chunks, std::int64_t dim = 0);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/join/join-inl.hpp>
#endif
