#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/core/integer_math.hpp>
#include <devsel/ops/arithmetic.hpp>
#include <devsel/ops/power.hpp>
#include <devsel/ops/reduction.hpp>
#include <devsel/tensor/factories.hpp>

namespace devsel::detail::cluster {

using Labels = Tensor<std::int64_t>;

/// What each cluster's points add up to, on the CPU.
struct Tally {
  Tensor<double> sums;  ///< [clusters, features].
  Labels counts;
  bool has_changed;  ///< Whether any label differs from the previous tally's.
};

/// A copy of a matrix's rows, less an origin, with the passes that k-means makes over them.
/// Centres are contiguous matrices on the CPU, measured from the same origin. What has a value for
/// each point is on the matrix's device. Distances are squared.
template <class T>
class Points {
 public:
  Points() = default;
  Points(const Points&) = delete;
  Points& operator=(const Points&) = delete;
  virtual ~Points() = default;

  /// Of all coordinates. It is not finite if one of them is not.
  virtual double sum_of_squares() const = 0;

  /// Each point's nearest centre; the first, of several.
  virtual Labels nearest(const Tensor<T>& centers) const = 0;

  /// Adds up the points that are nearest to each centre. Their number is the same at every call.
  virtual Tally tally(const Tensor<T>& centers) = 0;

  /// Each point's distance from the centre that its label names.
  virtual Tensor<T> distances(const Tensor<T>& centers, const Labels& labels) const = 0;

  /// [centers, points], for a few centres.
  virtual Tensor<T> all_distances(const Tensor<T>& centers) const = 0;
};

/// |x - c|^2 less |x|^2, which is the same for every centre, as biases[c] + weights[c] . x.
template <class T>
struct Scores {
  explicit Scores(const Tensor<T>& centers)
      : weights{centers * T{-2}}, biases{sum(square(centers), 1)} {}

  Tensor<T> weights;
  Tensor<T> biases;
};

/// The sum as a double, which a float sum could overflow.
template <class T>
double total_of(const Tensor<T>& values) {
  return sum(values.template to<double>()).item();
}

/// A place amid the rows of `x`, on the CPU. Scores lose digits to cancellation the farther points
/// lie from the origin. Medians of a sample need no pass over them all, and ignore outliers.
template <class T>
Tensor<T> origin_amid(const Tensor<T>& x) {
  constexpr std::int64_t most_rows = 255;
  const std::int64_t step = divide_up(x.size(0), most_rows);
  const Tensor<T> sample = x.slice(0, 0, x.size(0), step);
  const std::int64_t rows = sample.size(0);

  // NaNs would break the ordering. The pass that copies the points reports them.
  std::vector<T> values = sample.t().to_vector();
  std::replace_if(values.begin(), values.end(), [](T value) { return value != value; }, T{});

  std::vector<T> medians;
  for (auto column = values.begin(); column != values.end(); column += rows) {
    std::nth_element(column, column + (rows / 2), column + rows);
    medians.push_back(column[rows / 2]);
  }
  return from_vector(medians, {-1}, Device{});
}

}  // namespace devsel::detail::cluster
