#pragma once

#include <cstdint>

#include <devsel/tensor/tensor.hpp>

namespace devsel {

struct SearchOptions {
  bool right = false;  ///< Gives the place after any equal elements, and not before them.
};

/// Where each value would go in the last dimension of `sorted`, which ascends. That is one vector
/// for all the values, or else their other dimensions match.
template <class T, class U = T>
  requires detail::SameType<T, U> && Number<T>
Tensor<std::int64_t> searchsorted(const Tensor<T>& sorted, const Tensor<U>& values,
                                  SearchOptions options = {});

template <class T, class U = T>
  requires detail::SameType<T, U> && Number<T>
Tensor<std::int64_t> bucketize(const Tensor<T>& values, const Tensor<U>& boundaries,
                               SearchOptions options = {}) {
  if (boundaries.dim() != 1)
    detail::fail<ShapeError>("bucketize: the boundaries must be a vector, but have shape {}",
                             boundaries.shape());
  return searchsorted(boundaries, values, options);
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/sort/search-inl.hpp>
#endif
