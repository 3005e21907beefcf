#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <devsel/cluster/points.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>

namespace devsel::detail::cluster {

/// Gives each empty cluster one of the points that are farthest from their centres. Returns false
/// if no cluster is empty, or if every point is at a centre, so that there is nothing to gain.
template <class T>
bool fill_empty_clusters(ClusterTotals& tally, Points<T>& points, const Tensor<T>& centers) {
  std::vector<std::int64_t> counts = tally.counts.to_vector();
  auto vacancy = std::find(counts.begin(), counts.end(), 0);
  if (vacancy == counts.end()) return false;

  const Labels nearest = points.nearest(centers);
  const Distances<T> measured{points, centers, nearest};
  if (measured.squares.total == 0) return false;
  const std::vector<T> distances = measured.values.to_vector();
  const Labels labels = nearest.cpu();

  // Sorting one point for each cluster is enough: an empty cluster takes one point, and any other
  // cluster causes at most one to be skipped, its last.
  std::vector<std::size_t> order(distances.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  const auto farthest = order.begin() + centers.size(0);
  std::partial_sort(order.begin(), farthest, order.end(), [&](std::size_t a, std::size_t b) {
    return distances[a] != distances[b] ? distances[a] > distances[b] : a < b;
  });

  for (auto point = order.begin(); point != farthest && vacancy != counts.end(); ++point) {
    std::int64_t& label = labels.data_ptr()[*point];
    std::int64_t& donor = counts[static_cast<std::size_t>(label)];
    if (distances[*point] == 0 || donor == 1) continue;

    --donor;
    *vacancy = 1;
    label = vacancy - counts.begin();
    vacancy = std::find(vacancy, counts.end(), 0);
  }
  tally = points.retally(labels.to(nearest.device()));
  return true;
}

/// The sum of the points' squared distances from their mean.
template <class T>
Squares scatter(const Points<T>& points, const ClusterTotals& tally, const Tensor<T>& x) {
  const auto size = static_cast<double>(x.size(0));
  const Tensor<double> counts = tally.counts.unsqueeze(1).to<double>();
  const auto mean_from = [&](const Tensor<double>& place) {
    return sum(where(counts > 0, (tally.anchors - place) * counts + tally.sums, 0), 0) / size;
  };

  // This difference saves a pass, if it does not cancel.
  const Tensor<double> origin = points.origin().template to<double>();
  const Tensor<double> offset = mean_from(origin);
  const double difference = points.sum_of_squares() - (size * total_of(square(offset)));
  if (is_in_range<T>(difference) && difference > points.sum_of_squares() / 64) return {difference};

  const Tensor<double> mean = origin + offset;
  const Tensor<T> middle = (mean + mean_from(mean)).template to<T>().unsqueeze(0);
  const Squares around =
      find_scale<T>([&](int exponent) { return total_of(points.all_distances(middle, exponent)); });
  const Tensor<double> rounding =
      mean_from(middle.template to<double>()) * std::ldexp(1.0, around.exponent);
  return {std::max(around.total - (size * total_of(square(rounding))), 0.0), around.exponent};
}

struct Stopping {
  std::int64_t max_iterations;
  double tolerance;
};

/// Lloyd's algorithm on `points`, which holds `x`. It stops when scikit-learn's does, except that
/// it goes on while it is refilling clusters. Returns the number of iterations.
template <class T>
std::int64_t run_lloyd(Tensor<T>& centers, Points<T>& points, const Tensor<T>& x, Stopping stop) {
  Squares least_shift;
  for (std::int64_t iteration = 1;; ++iteration) {
    ClusterTotals tally = points.tally(centers);
    if (iteration == 1) {
      least_shift = scatter(points, tally, x);
      least_shift.total *= stop.tolerance / static_cast<double>(x.numel());
    }
    const bool is_refilling = fill_empty_clusters(tally, points, centers);

    const Tensor<double> counts = tally.counts.unsqueeze(1).to<double>();
    const Tensor<T> means =
        where(counts > 0, (tally.anchors + tally.sums / counts).to<T>(), centers);
    const Squares shift = find_scale<T>(
        [&](int exponent) { return total_of(row_distances(means, centers, exponent)); });
    centers = means;

    // In the first iteration, `has_changed` compares with the previous restart, so ignore it.
    const bool has_settled = (iteration > 1 && !tally.has_changed) || !(least_shift < shift);
    if ((has_settled && !is_refilling) || iteration == stop.max_iterations) return iteration;
  }
}

}  // namespace devsel::detail::cluster
