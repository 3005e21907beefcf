#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/fault.hpp>

namespace devsel::detail {

/// A contiguous matrix of logits, with a label for each row.
template <class T>
struct LabelledRows {
  const T* logits;
  const std::int64_t* labels;
  std::int64_t rows;
  std::int64_t classes;
  std::int64_t ignore_index;

  DEVSEL_HOST_DEVICE bool is_counted(std::int64_t row) const {
    return labels[row] != ignore_index && labels[row] >= 0 && labels[row] < classes;
  }
};

/// Each row's -log(softmax(logits)[label]). A bad label is reported, and then treated as ignored.
template <FloatingPoint T>
struct CrossEntropy {
  T* losses;
  T* counted;  ///< 1 for each row that belongs in a mean, else 0.

  /// [rows, 2]: the greatest logit (the peak), and the log of the sum of exp(logit - peak). They
  /// are stored separately, since adding a large peak to the log would round the log away.
  T* normalisers;

  LabelledRows<T> in;
  FaultReporter faults;

  DEVSEL_HOST_DEVICE void finish_row(std::int64_t row, T peak, double total) const {
    const T log_total = math::log(static_cast<T>(total));
    normalisers[2 * row] = peak;
    normalisers[(2 * row) + 1] = log_total;

    const std::int64_t label = in.labels[row];
    const bool counts =
        label != in.ignore_index && faults.in_range(label, in.classes, Fault::Kind::bad_label);
    losses[row] = counts ? log_total - (in.logits[(row * in.classes) + label] - peak) : T{0};
    counted[row] = counts ? T{1} : T{0};
  }
};

/// out = (softmax(logits) - one_hot(label)) * grad, with zeros for the rows that were not counted.
template <FloatingPoint T>
struct CrossEntropyGradient {
  T* out;
  const T* grad;  ///< One for each row, `grad_stride` apart.
  std::int64_t grad_stride;
  const T* normalisers;
  LabelledRows<T> in;

  DEVSEL_HOST_DEVICE T probability(std::int64_t row, std::int64_t column) const {
    const T logit = in.logits[(row * in.classes) + column];
    return math::exp(logit - normalisers[2 * row] - normalisers[(2 * row) + 1]);
  }
};

/// The weight of each label's class. A bad label is reported, and then treated as ignored.
template <FloatingPoint T>
struct LabelWeights {
  Grid grid;            ///< A row for each label.
  T* weights;           ///< 0 for an ignored label.
  std::int64_t* valid;  ///< The labels, with 0 for an ignored one.
  const std::int64_t* labels;
  const T* class_weights;  ///< Null stands for ones.
  std::int64_t classes;
  std::int64_t ignore_index;
  FaultReporter faults;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t /*column*/) const {
    const std::int64_t label = labels[row];
    if (label != ignore_index && faults.in_range(label, classes, Fault::Kind::bad_label)) {
      weights[row] = class_weights != nullptr ? class_weights[label] : T{1};
      valid[row] = label;
    } else {
      weights[row] = 0;
      valid[row] = 0;
    }
  }
};

using LabelKernels = TypedOps<CrossEntropy, CrossEntropyGradient, LabelWeights>;

}  // namespace devsel::detail
