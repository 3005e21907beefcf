#pragma once

#include <cstdint>

#include <devsel/ops/loss/options.hpp>

// Losses over classes. The input has shape [C], [N, C] or [N, C, d...], and labels have that shape
// without the C. A label out of range is a ShapeError, thrown at once on the CPU, and for a GPU
// when the host next reads a result. With labels, the mean divides by the sum of their weights, and
// so is NaN if every label is ignored or there are none.

namespace devsel {

struct CrossEntropyOptions;

namespace detail {

/// cross_entropy of labels, with class weights or label smoothing.
struct WeightedCrossEntropy {
  using Options = CrossEntropyOptions;
  static constexpr const char* name = "cross_entropy";

  template <FloatingPoint T>
  static Tensor<T> run(const Tensor<T>& logits, const AnyTensor& target, const Options& options);
};

template <FloatingPoint T>
Tensor<T> cross_entropy_of_labels(const Tensor<T>& logits, const Tensor<std::int64_t>& labels,
                                  const CrossEntropyOptions& options);

template <FloatingPoint T>
Tensor<T> cross_entropy_of_probabilities(const Tensor<T>& logits, const Tensor<T>& target,
                                         const CrossEntropyOptions& options);

/// Probabilities of the logits' type, or labels.
template <class Target, class T>
concept ClassTarget =
    (FloatingPoint<Target> && SameType<T, Target>) || (!FloatingPoint<Target> && IndexType<Target>);

}  // namespace detail

struct CrossEntropyOptions {
  std::int64_t ignore_index = -100;  ///< This label has no loss, and is left out of the mean.
  Reduction reduction = Reduction::mean;
  detail::WeightOption<detail::WeightedCrossEntropy> weight = {};  ///< One for each class.

  /// The share of each target that is spread evenly over the classes.
  detail::NumberOption<detail::WeightedCrossEntropy> label_smoothing = {};
};

/// -log(softmax(logits)[label]) for labels. A target of floats has the logits' shape and holds
/// probabilities, and gives -sum(target * log(softmax(logits))). A class whose target is 0 then has
/// no effect, even if its logit is -infinity.
template <FloatingPoint T, detail::ClassTarget<T> Target = std::int64_t>
Tensor<T> cross_entropy(const Tensor<T>& logits, const Tensor<Target>& target,
                        const CrossEntropyOptions& options = {}) {
  if constexpr (FloatingPoint<Target>) {
    return detail::cross_entropy_of_probabilities(logits, target, options);
  } else {
    return detail::cross_entropy_of_labels(logits, target, options);
  }
}

struct NLLOptions {
  AnyTensor weight = {};  ///< One for each class.
  std::int64_t ignore_index = -100;
  Reduction reduction = Reduction::mean;
};

/// -log_probs[label].
template <FloatingPoint T, detail::IndexType Label = std::int64_t>
Tensor<T> nll_loss(const Tensor<T>& log_probs, const Tensor<Label>& labels,
                   const NLLOptions& options = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/loss/cross_entropy-inl.hpp>
#endif
