#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/core/integer_math.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/math/power.hpp>
#include <devsel/ops/reduction/reduction.hpp>

namespace devsel::detail::cluster {

using Labels = Tensor<std::int64_t>;

/// The sum and the count of each cluster's points, on the CPU.
struct ClusterTotals {
  Tensor<double> sums;  ///< [clusters, features].
  Labels counts;
  bool has_changed;  ///< Whether any label differs from the previous tally's.
};

/// A copy of a matrix's rows with an origin subtracted, and the passes that k-means makes over
/// them. Centres are contiguous CPU matrices, relative to the same origin. Results with a value for
/// each point are on the matrix's device. All distances are squared.
template <class T>
class Points {
 public:
  Points() = default;
  Points(const Points&) = delete;
  Points& operator=(const Points&) = delete;
  virtual ~Points() = default;

  /// The sum of all squared coordinates. It is not finite if any coordinate is not finite.
  virtual double sum_of_squares() const = 0;

  /// Each point's nearest centre. A tie goes to the first centre.
  virtual Labels nearest(const Tensor<T>& centers) const = 0;

  /// Adds up the points that are nearest to each centre. Every call must pass the same number of
  /// centres.
  virtual ClusterTotals tally(const Tensor<T>& centers) = 0;

  /// Each point's distance from the centre that its label names.
  virtual Tensor<T> distances(const Tensor<T>& centers, const Labels& labels) const = 0;

  /// The distance from each centre to each point, as [centers, points]. Meant for a few centres.
  virtual Tensor<T> all_distances(const Tensor<T>& centers) const = 0;
};

/// A score is |x - c|^2 - |x|^2, computed as biases[c] + weights[c] . x. The |x|^2 term can be
/// dropped because it is the same for every centre.
template <class T>
struct Scores {
  explicit Scores(const Tensor<T>& centers)
      : weights{centers * T{-2}}, biases{sum(square(centers), 1)} {}

  Tensor<T> weights;
  Tensor<T> biases;
};

/// Sums in double, because a float sum could overflow.
template <class T>
double total_of(const Tensor<T>& values) {
  return sum(values.template to<double>()).item();
}

/// Returns an origin near the middle of the rows of `x`, on the CPU, since scores lose precision to
/// cancellation when points are far from the origin. It takes the medians of a sample, which needs
/// no full pass and ignores outliers.
template <class T>
Tensor<T> median_origin(const Tensor<T>& x) {
  constexpr std::int64_t most_rows = 255;
  const std::int64_t step = divide_up(x.size(0), most_rows);
  const Tensor<T> sample = x.slice(0, 0, x.size(0), step);
  const std::int64_t rows = sample.size(0);

  // NaNs would break the ordering. The pass that copies the points reports them.
  std::vector<T> values = sample.t().to_vector();
  std::replace_if(values.begin(), values.end(), [](T value) { return std::isnan(value); }, T{});

  std::vector<T> medians;
  for (auto column = values.begin(); column != values.end(); column += rows) {
    std::nth_element(column, column + (rows / 2), column + rows);
    medians.push_back(column[rows / 2]);
  }
  return from_vector(medians, {-1}, Device{});
}

}  // namespace devsel::detail::cluster
