#pragma once

#include <cstdint>
#include <optional>

#include <devsel/tensor/tensor.hpp>

namespace devsel::cluster {

struct KMeansOptions {
  std::optional<std::int64_t> clusters = {};  ///< By default, as many as initial_centers, or 8.
  AnyTensor initial_centers = {};             ///< By default, chosen by greedy k-means++.
  std::int64_t restarts = 1;                  ///< The number of runs. The best one is kept.
  std::int64_t max_iterations = 300;

  /// A run ends when the squared distances that its centres moved add up to at most this fraction
  /// of the mean variance of the features.
  double tolerance = 1e-4;
  std::optional<std::uint64_t> seed = {};  ///< By default, drawn from the global generator.
};

/// A clustering. Its tensors are on the device that the points were on.
template <FloatingPoint T>
struct KMeans {
  Tensor<T> centers;                 ///< [clusters, features].
  Tensor<std::int64_t> labels = {};  ///< Each point's nearest centre.
  double inertia = 0;                ///< The sum of squared distances to the nearest centres.
  std::int64_t iterations = 0;

  /// The nearest centre to each row of `x`, on the device of `x`.
  Tensor<std::int64_t> predict(const Tensor<T>& x) const;
};

/// Groups the rows of `x`, on its device, as scikit-learn's KMeans does. It has no gradient.
template <FloatingPoint T>
  requires detail::NotNarrow<T>
KMeans<T> kmeans(const Tensor<T>& x, const KMeansOptions& options = {});

}  // namespace devsel::cluster

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/cluster/kmeans-inl.hpp>
#endif
