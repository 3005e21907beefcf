#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <devsel/cluster/points.hpp>
#include <devsel/ops/arithmetic/in_place.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>

namespace devsel::detail::cluster {

/// Gives each empty cluster one of the points that are farthest from their centres. A cluster stays
/// empty if there is none to spare, as when there are fewer distinct points than clusters.
template <class T, class RowsAt>
void fill_empty_clusters(const ClusterTotals& tally, const Points<T>& points, const RowsAt& rows_at,
                         const Tensor<T>& centers) {
  std::int64_t* const counts = tally.counts.data_ptr();
  std::int64_t* const end = counts + centers.size(0);
  std::int64_t* vacancy = std::find(counts, end, 0);
  if (vacancy == end) return;

  const Labels nearest = points.nearest(centers);
  const std::vector<std::int64_t> labels = nearest.to_vector();
  const std::vector<T> distances = points.distances(centers, nearest).to_vector();

  // Sorting one point for each cluster is enough: an empty cluster takes one point, and any other
  // cluster causes at most one to be skipped, its last.
  std::vector<std::size_t> order(labels.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  const auto farthest = order.begin() + centers.size(0);
  std::partial_sort(order.begin(), farthest, order.end(), [&](std::size_t a, std::size_t b) {
    return distances[a] != distances[b] ? distances[a] > distances[b] : a < b;
  });

  for (auto point = order.begin(); point != farthest && vacancy != end; ++point) {
    const std::int64_t donor = labels[*point];
    if (distances[*point] == 0 || counts[donor] == 1) continue;

    const Labels index = full<std::int64_t>({1}, static_cast<std::int64_t>(*point), Device{});
    const Tensor<double> row = rows_at(index)[0].template to<double>();
    tally.sums[donor].sub_(row);
    tally.sums[vacancy - counts].copy_(row);
    --counts[donor];
    *vacancy = 1;
    vacancy = std::find(vacancy, end, 0);
  }
}

/// The mean of the features' variances.
template <class T>
double mean_variance(const Points<T>& points, const ClusterTotals& tally) {
  const auto size = static_cast<double>(sum(tally.counts).item());
  const double squared_mean = sum(square(sum(tally.sums, 0) / size)).item();
  const auto features = static_cast<double>(tally.sums.size(1));
  return std::max((points.sum_of_squares() / size) - squared_mean, 0.0) / features;
}

struct Stopping {
  std::int64_t max_iterations;
  double tolerance;
};

/// Lloyd's algorithm, which stops when scikit-learn's does. Returns the number of iterations.
template <class T, class RowsAt>
std::int64_t run_lloyd(Tensor<T>& centers, Points<T>& points, const RowsAt& rows_at,
                       Stopping stop) {
  double least_shift = 0;
  for (std::int64_t iteration = 1;; ++iteration) {
    const ClusterTotals tally = points.tally(centers);
    if (iteration == 1) least_shift = stop.tolerance * mean_variance(points, tally);
    fill_empty_clusters(tally, points, rows_at, centers);

    const Tensor<double> counts = tally.counts.unsqueeze(1).to<double>();
    const Tensor<T> means = where(counts > 0, (tally.sums / counts).to<T>(), centers);
    const double shift = total_of(square(means - centers));
    centers = means;

    // In the first iteration, `has_changed` compares with the previous restart, so ignore it.
    const bool has_settled = iteration > 1 && !tally.has_changed;
    if (has_settled || shift <= least_shift || iteration == stop.max_iterations) return iteration;
  }
}

}  // namespace devsel::detail::cluster
