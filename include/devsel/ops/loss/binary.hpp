#pragma once

#include <concepts>

#include <devsel/ops/loss/options.hpp>

// Losses with a probability for each element. The weights broadcast to the input's shape, and the
// mean divides by the number of elements.

namespace devsel {

struct BCEWithLogitsOptions;

namespace detail {

/// binary_cross_entropy_with_logits, with `weight` or `pos_weight`.
struct WeightedLogitLoss {
  using Options = BCEWithLogitsOptions;
  static constexpr const char* name = "binary_cross_entropy_with_logits";

  template <FloatingPoint T>
  static Tensor<T> run(const Tensor<T>& logits, const AnyTensor& target, const Options& options);
};

template <FloatingPoint T>
Tensor<T> logit_loss(const Tensor<T>& logits, const Tensor<T>& target,
                     const BCEWithLogitsOptions& options);

}  // namespace detail

struct BCEWithLogitsOptions {
  Reduction reduction = Reduction::mean;
  detail::WeightOption<detail::WeightedLogitLoss> weight = {};
  detail::WeightOption<detail::WeightedLogitLoss> pos_weight = {};  ///< For a target of 1 alone.
};

/// The cross-entropy between sigmoid(logits) and the probabilities in `target`.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> binary_cross_entropy_with_logits(const Tensor<T>& logits, const Tensor<U>& target,
                                           const BCEWithLogitsOptions& options = {}) {
  return detail::logit_loss(logits, target, options);
}

/// `Options` is deduced, so that a braced list goes to the overload above.
template <class T, class U, std::same_as<LossOptions> Options>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> binary_cross_entropy_with_logits(const Tensor<T>& logits, const Tensor<U>& target,
                                           Options options) {
  return detail::logit_loss(logits, target, {.reduction = options.reduction});
}

struct BCEOptions {
  AnyTensor weight = {};
  Reduction reduction = Reduction::mean;
};

/// The cross-entropy between two tensors of probabilities, with no logarithm below -100. A value
/// outside [0, 1] is an Error, thrown at once on the CPU, and for a GPU when the host next reads a
/// result.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> binary_cross_entropy(const Tensor<T>& input, const Tensor<U>& target,
                               const BCEOptions& options = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/loss/binary-inl.hpp>
#endif
