#pragma once

// The fast way to compare distances, and a bound on its rounding error.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include <devsel/ops/factories/factories.hpp>

namespace devsel::detail::cluster {

/// Returns g such that a score is within g (|c|^2 + 2 |c| |x|) of its exact value, in whatever
/// order it is summed. `unit` is the relative error of an operation, and `operands` is any further
/// error in a product. If there are too many features for a useful bound, g is infinite.
inline double score_error(std::int64_t features, double unit, double operands = 0) {
  // There is a rounding for each feature, and at most six others. The term in double covers the
  // biases and the exact method's own error, so that the two methods cannot disagree.
  constexpr double in_double = 1.5 * std::numeric_limits<double>::epsilon();
  const double error = (static_cast<double>(features + 6) * (unit + in_double)) + operands;

  // The factor covers errors of higher order, and those in evaluating the bound.
  return error <= 1.0 / 16 ? error * (1 + (4 * error)) : std::numeric_limits<double>::infinity();
}

/// Added to each squared length in a bound, which then covers underflow as well.
template <class T>
inline constexpr T underflow_allowance =
    2 * std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();

/// A score is |x - c|^2 - |x|^2, computed as biases[c] + weights[c] . x, where x and c are measured
/// from an origin. The |x|^2 term can be dropped because it is the same for every centre.
///
/// If a point's least score is below all its others by more than
///
///     slack = 2 g r (r + 2 |x|),  where r = min(longest, 3 |x| + 2 shortest),
///
/// then it belongs to the nearest centre. A centre longer than r is not the nearest, and with
/// g < 1/7 it cannot score below the shortest one, so one distant centre does not put every point
/// in doubt. From |x| = `limit` on, a score might overflow, and the slack is infinite.
template <class T>
struct Scores {
  /// Both are contiguous on the CPU. An undefined origin stands for zero.
  Scores(const Tensor<T>& centers, const Tensor<T>& origin)
      : weights{empty<T>(centers.shape(), Device{})},
        biases{empty<T>({centers.size(0)}, Device{})} {
    const std::int64_t features = centers.size(1);
    const T* const all = centers.data_ptr();
    const T* const from = origin.defined() ? origin.data_ptr() : nullptr;
    T* const weight = weights.data_ptr();
    T* const bias = biases.data_ptr();

    for (std::int64_t c = 0; c < centers.size(0); ++c) {
      double squares = 0;
      for (std::int64_t f = 0; f < features; ++f) {
        const T value = all[(c * features) + f] - (from != nullptr ? from[f] : 0);
        weight[(c * features) + f] = -2 * value;
        squares += double{value} * value;
      }
      bias[c] = static_cast<T>(squares);
    }

    const auto [least, greatest] = std::minmax_element(bias, bias + centers.size(0));
    shortest = length_of(*least);
    longest = length_of(*greatest);
    limit = (std::sqrt(std::numeric_limits<T>::max()) / 2) - longest;
  }

  static T length_of(T squares) { return std::sqrt(squares + underflow_allowance<T>); }

  /// The slack for any point that is no longer than `length`. `error` is g.
  T slack(T length, T error) const {
    const T reach = std::min(longest, (3 * length) + (2 * shortest));
    return length < limit ? 2 * error * reach * (reach + (2 * length))
                          : std::numeric_limits<T>::infinity();
  }

  Tensor<T> weights;
  Tensor<T> biases;
  T shortest;  ///< Among the centres.
  T longest;
  T limit;
};

}  // namespace devsel::detail::cluster
