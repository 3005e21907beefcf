#pragma once

#include <devsel/tensor/tensor.hpp>

// The distances between all pairs of points, in the p-norm for a p from 0 to infinity. They are
// accurate for near points, and exactly 0, with no gradient, for identical ones.

namespace devsel {

/// From [..., P, D] and [..., R, D] to [..., P, R]. The batch dimensions broadcast.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> cdist(const Tensor<T>& a, const Tensor<U>& b, double p = 2);

/// The distances between the rows of a matrix: the upper triangle of cdist(x, x), row by row.
template <FloatingPoint T>
Tensor<T> pdist(const Tensor<T>& x, double p = 2);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/distance/distance-inl.hpp>
#endif
