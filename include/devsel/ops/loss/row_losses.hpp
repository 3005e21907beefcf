#pragma once

// The cross-entropy of each row of contiguous logits, with the classes last, and contiguous labels.

#include <cstdint>

#include <devsel/ops/loss/cpu.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

template <class T>
LabelledRows<T> labelled_rows(Launch& launch, const Tensor<T>& logits,
                              const Tensor<std::int64_t>& labels, std::int64_t ignore_index) {
  return {launch.read(logits), launch.read(labels), labels.numel(), logits.size(-1), ignore_index};
}

template <class T>
struct CrossEntropyRule {
  Saved<T> logits;
  Saved<std::int64_t> labels;
  Tensor<T> normalisers;
  std::int64_t ignore_index;

  Tensor<T> operator()(const Tensor<T>& grad) const {
    constexpr const char* op = "cross_entropy_backward";
    const Tensor<T> row_grads = grad.flatten();
    Tensor<T> out = allocate<T>(op, logits->shape(), grad.device());

    Launch launch{op, out.device()};
    launch.run(CrossEntropyGradient<T>{launch.write(out), launch.read(row_grads),
                                       row_grads.stride(0), launch.read(normalisers),
                                       labelled_rows(launch, *logits, *labels, ignore_index)});
    return out;
  }
};

/// The results of CrossEntropy.
template <class T>
struct RowLosses {
  Tensor<T> losses;
  Tensor<T> counted;
  Tensor<T> normalisers;
};

template <class T>
RowLosses<T> cross_entropy_of_rows(const Tensor<T>& logits, const Tensor<std::int64_t>& labels,
                                   std::int64_t ignore_index) {
  constexpr const char* op = "cross_entropy";
  const Device device = logits.device();
  RowLosses<T> out{allocate<T>(op, labels.shape(), device), allocate<T>(op, labels.shape(), device),
                   allocate<T>(op, {labels.numel(), 2}, device)};

  Launch launch{op, device};
  launch.run(CrossEntropy<T>{launch.write(out.losses), launch.write(out.counted),
                             launch.write(out.normalisers),
                             labelled_rows(launch, logits, labels, ignore_index), launch.faults()});
  if (needs_gradient(logits)) {
    const CrossEntropyRule<T> rule{Saved{logits}, Saved{labels}, out.normalisers, ignore_index};
    record(op, out.losses, wrt(logits, rule));
  }
  return out;
}

/// Computes the losses with label smoothing, and is also the rule for their gradient.
template <class T>
struct SmoothedCrossEntropy {
  Saved<T> logits;
  Saved<std::int64_t> labels;
  Saved<T> class_weights;
  Tensor<T> label_weights;
  RowLosses<T> unsmoothed;
  double smoothing;

  /// Records no gradient.
  Tensor<T> losses() const {
    constexpr const char* op = "cross_entropy";
    const Tensor<T> terms = allocate<T>(op, logits->shape(), logits->device());

    Launch launch{op, terms.device()};
    launch.run(SmoothedTerms<T>{{}, grid(), launch.write(terms), rows(launch)});
    return sum(terms, -1);
  }

  Tensor<T> operator()(const Tensor<T>& grad) const {
    constexpr const char* op = "cross_entropy_backward";
    const Tensor<T> row_grads = grad.contiguous();
    const Tensor<T> total_weight = sum(*class_weights);
    Tensor<T> out = allocate<T>(op, logits->shape(), grad.device());

    Launch launch{op, out.device()};
    launch.run(SmoothedGradient<T>{{},
                                   grid(),
                                   launch.write(out),
                                   launch.read(row_grads),
                                   launch.read(label_weights),
                                   launch.read(total_weight),
                                   rows(launch)});
    return out;
  }

 private:
  Grid grid() const { return {labels->numel(), logits->size(-1)}; }

  SmoothedRows<T> rows(Launch& launch) const {
    const std::int64_t classes = logits->size(-1);
    return {launch.read(*logits),
            launch.read(*labels),
            launch.read(unsmoothed.counted),
            launch.read(unsmoothed.normalisers),
            launch.read(*class_weights),
            classes,
            static_cast<T>(1 - smoothing),
            static_cast<T>(smoothing / static_cast<double>(classes))};
  }
};

}  // namespace devsel::detail
