#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <devsel/backend/common/generate.hpp>
#include <devsel/cluster/points.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/random/kernel.hpp>
#include <devsel/ops/random/kernel/philox.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/ops/scan/scan.hpp>

namespace devsel::detail::cluster {

/// Draws random numbers on the host, so that a seed gives the same choices on every device.
class HostSampler {
 public:
  explicit HostSampler(RandomSequence sequence) : sequence_{sequence} {}

  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(next() % static_cast<std::uint64_t>(limit));
  }

  /// Samples `count` indices with probability proportional to their weights, on the weights'
  /// device.
  template <class T>
  Labels weighted(const Tensor<T>& weights, std::int64_t count) {
    std::vector<double> fractions(static_cast<std::size_t>(count));
    for (double& fraction : fractions) fraction = uniform_from_bits<double>(next());

    const Tensor<double> running = cumsum(weights.template to<double>(), 0);
    const Tensor<double> marks = from_vector(fractions, {-1, 1}, weights.device()) * running[-1];
    return clamp(sum(running <= marks, 1), 0, weights.numel() - 1);  // All weights may be zero.
  }

 private:
  std::uint64_t next() { return sequence_.at(position_++).low; }

  RandomSequence sequence_;
  std::int64_t position_ = 0;
};

/// Greedy k-means++ (Arthur and Vassilvitskii, 2007). Candidates for the next centre are drawn by
/// their distance from the centres so far, and the one that leaves the least inertia is kept.
/// `rows_at(indices)` gives those points, as centres.
template <class T, class RowsAt>
Tensor<T> seed_centers(const Points<T>& points, std::int64_t size, const RowsAt& rows_at,
                       std::int64_t clusters, HostSampler& dice) {
  const Tensor<T> first = rows_at(full<std::int64_t>({1}, dice.below(size), Device{}));
  Tensor<T> centers = first.expand({clusters, first.size(1)}).clone();
  Tensor<T> distances = points.all_distances(first)[0];

  // As many as scikit-learn tries.
  const auto trials = 2 + static_cast<std::int64_t>(std::log(static_cast<double>(clusters)));
  for (std::int64_t next = 1; next < clusters; ++next) {
    const Tensor<T> candidates = rows_at(dice.weighted(distances, trials));
    const Tensor<T> outcomes = minimum(points.all_distances(candidates), distances);
    const std::int64_t best = argmin(mean(outcomes, 1)).item();
    centers[next].copy_(candidates[best]);
    distances = outcomes[best];
  }
  return centers;
}

}  // namespace devsel::detail::cluster
