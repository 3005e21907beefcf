#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <devsel/backend/common/generate.hpp>
#include <devsel/backend/common/philox.hpp>
#include <devsel/cluster/points.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/random/kernel.hpp>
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
/// `points` holds `x`.
template <class T>
Tensor<T> seed_centers(const Points<T>& points, const Tensor<T>& x, std::int64_t clusters,
                       HostSampler& dice) {
  const Tensor<T> first = x[dice.below(x.size(0))].unsqueeze(0).cpu();
  Tensor<T> centers = first.expand({clusters, x.size(1)}).clone();

  Tensor<T> distances;
  Squares inertia = find_scale<T>([&](int exponent) {
    distances = points.all_distances(centers.narrow(0, 0, 1), exponent)[0];
    return total_of(distances);
  });

  // As many as scikit-learn tries.
  const auto trials = 2 + static_cast<std::int64_t>(std::log(static_cast<double>(clusters)));

  // Once every point is at a centre, the remaining centres stay as copies of the first.
  for (std::int64_t next = 1; next < clusters && inertia.total > 0; ++next) {
    const Tensor<T> candidates = index_select(x, 0, dice.weighted(distances, trials)).cpu();
    const Tensor<T> outcomes =
        minimum(points.all_distances(candidates, inertia.exponent), distances);
    const Tensor<T> means = mean(outcomes, 1).cpu();
    const std::int64_t best = argmin(means).item();
    centers[next].copy_(candidates[best]);
    distances = outcomes[best];
    inertia.total = double{means[best].item()} * static_cast<double>(x.size(0));

    // The distances that are left may be so much smaller that they underflowed.
    if (next + 1 < clusters && !is_in_range<T>(inertia.total)) {
      const Tensor<T> chosen = centers.narrow(0, 0, next + 1);
      const Distances<T> measured{points, chosen, points.nearest(chosen)};
      distances = measured.values;
      inertia = measured.squares;
    }
  }
  return centers;
}

}  // namespace devsel::detail::cluster
