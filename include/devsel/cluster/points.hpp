#pragma once

#include <cstdint>

#include <devsel/cluster/kernel.hpp>
#include <devsel/cluster/squares.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/math/power.hpp>
#include <devsel/ops/reduction/reduction.hpp>

namespace devsel::detail::cluster {

using Labels = Tensor<std::int64_t>;

/// The sum and the count of each cluster's points, on the CPU. The points are measured from an
/// anchor near them, so that the sum keeps the digits in which they differ.
struct ClusterTotals {
  Tensor<double> anchors;  ///< [clusters, features].
  Tensor<double> sums;     ///< [clusters, features].
  Labels counts;
  bool has_changed;  ///< Whether any label differs from the previous tally's.
};

/// A matrix's rows, and the passes that k-means makes over them. Centres are contiguous CPU
/// matrices, and every tally must have the same number of them. Results with a value for each point
/// are on the matrix's device. All distances are squared, after scaling by 2^exponent.
template <class T>
class Points {
 public:
  Points() = default;
  Points(const Points&) = delete;
  Points& operator=(const Points&) = delete;
  virtual ~Points() = default;

  /// The sum of the points' squared distances from `origin`. It is not finite if any coordinate is
  /// not finite, or if a square overflows.
  virtual double sum_of_squares() const = 0;

  /// A point on the CPU, with shape [features].
  virtual Tensor<T> origin() const = 0;

  /// Each point's nearest centre. A tie goes to the first centre.
  virtual Labels nearest(const Tensor<T>& centers) const = 0;

  /// Adds up the points that are nearest to each centre.
  virtual ClusterTotals tally(const Tensor<T>& centers) = 0;

  /// Adds up the points that have each label. It must follow a tally by centres.
  virtual ClusterTotals retally(const Labels& labels) = 0;

  /// Each point's distance from the centre that its label names.
  virtual Tensor<T> distances(const Tensor<T>& centers, const Labels& labels,
                              int exponent) const = 0;

  /// The distance from each centre to each point, as [centers, points], to three digits or better.
  /// Meant for a few centres.
  virtual Tensor<T> all_distances(const Tensor<T>& centers, int exponent) const = 0;
};

/// Sums in double, because a float sum could overflow.
template <class T>
double total_of(const Tensor<T>& values) {
  return sum(values.template to<double>()).item();
}

/// The distance between each pair of rows, by their differences.
template <class T>
Tensor<T> row_distances(const Tensor<T>& a, const Tensor<T>& b, int exponent) {
  const Scale<T> scale{exponent};
  return sum(square(scale.is_one() ? a - b : (a * scale.before - b * scale.before) * scale.after),
             1);
}

/// Each point's distance from its centre, at a scale that suits their total.
template <class T>
struct Distances {
  Distances(const Points<T>& points, const Tensor<T>& centers, const Labels& labels) {
    squares = find_scale<T>([&](int exponent) {
      values = points.distances(centers, labels, exponent);
      return total_of(values);
    });
  }

  Tensor<T> values;
  Squares squares;
};

}  // namespace devsel::detail::cluster
