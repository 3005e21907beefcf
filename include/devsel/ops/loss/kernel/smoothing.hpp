#pragma once

#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>

namespace devsel::detail {

/// Rows of logits with smoothed labels. The targets are computed when needed, and never stored.
template <class T>
struct SmoothedRows {
  const T* logits;
  const std::int64_t* labels;
  const T* counted;      ///< As CrossEntropy wrote it.
  const T* normalisers;  ///< As CrossEntropy wrote them.
  const T* class_weights;
  std::int64_t classes;
  T label_share;  ///< 1 - label_smoothing
  T class_share;  ///< label_smoothing / classes

  /// The class's share of the target, times its weight.
  DEVSEL_HOST_DEVICE T target(std::int64_t row, std::int64_t column) const {
    const T share = class_share + math::select(column == labels[row], label_share, T{0});
    return counted[row] * class_weights[column] * share;
  }

  DEVSEL_HOST_DEVICE T log_probability(std::int64_t row, std::int64_t column) const {
    return logits[(row * classes) + column] - normalisers[2 * row] - normalisers[(2 * row) + 1];
  }
};

/// out = -target * log(softmax(logits)), whose rows sum to the losses.
template <FloatingPoint T>
struct SmoothedTerms : VectorizedColumns {
  Grid grid;
  T* out;
  SmoothedRows<T> in;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t column) const {
    const T target = in.target(row, column);
    const T term = -target * in.log_probability(row, column);
    out[(row * in.classes) + column] = math::select(target == 0, T{0}, term);
  }
};

/// out = (softmax(logits) * sum(target) - target) * grad, with zeros for rows that were not
/// counted.
template <FloatingPoint T>
struct SmoothedGradient : VectorizedColumns {
  Grid grid;
  T* out;
  const T* grad;           ///< One for each row.
  const T* label_weights;  ///< One for each row.
  const T* total_weight;   ///< Of all the classes.
  SmoothedRows<T> in;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t column) const {
    const T total = (in.label_share * label_weights[row]) + (in.class_share * *total_weight);
    const T slope = (math::exp(in.log_probability(row, column)) * total) - in.target(row, column);
    out[(row * in.classes) + column] = math::select(in.counted[row] == 0, T{0}, slope * grad[row]);
  }
};

using SmoothingKernels = TypedOps<SmoothedTerms, SmoothedGradient>;

}  // namespace devsel::detail
