#pragma once

#include <cstdint>

#include <devsel/ops/reduction/dims.hpp>
#include <devsel/tensor/tensor.hpp>

// Norms of vectors, and what is built on them. No power overflows before its root is taken.

namespace devsel {

/// sum(|x|^p)^(1 / p), as torch.linalg.vector_norm. A p of 0 counts the elements that are not zero,
/// and one of plus or minus infinity gives the greatest or the least size.
template <FloatingPoint T>
Tensor<T> norm(const Tensor<T>& x, double p = 2, const Dims& dims = {}, bool keepdim = false);

struct NormalizeOptions {
  double p = 2;
  Dims dim = 1;
  double eps = 1e-12;  ///< The least divisor.
};

/// `x` divided by its norm along a dimension.
template <FloatingPoint T>
Tensor<T> normalize(const Tensor<T>& x, const NormalizeOptions& options = {});

struct CosineSimilarityOptions {
  std::int64_t dim = 1;
  double eps = 1e-8;  ///< A smaller norm counts as this.
};

/// The two tensors broadcast.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> cosine_similarity(const Tensor<T>& a, const Tensor<U>& b,
                            const CosineSimilarityOptions& options = {});

struct PairwiseDistanceOptions {
  double p = 2;
  double eps = 1e-6;
  bool keepdim = false;
};

/// The norm of a - b + eps along the last dimension.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> pairwise_distance(const Tensor<T>& a, const Tensor<U>& b,
                            const PairwiseDistanceOptions& options = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/distance/norm-inl.hpp>
#endif
