#pragma once

#include <cstdint>

#include <devsel/tensor/tensor.hpp>

// No loss function synchronises with the device, in the forward or the backward pass.

namespace devsel {

/// How the per-element losses are combined.
enum class Reduction { none, mean, sum };

struct CrossEntropyOptions {
  std::int64_t ignore_index = -100;  ///< This label has no loss, and is left out of the mean.
  Reduction reduction = Reduction::mean;
};

struct LossOptions {
  Reduction reduction = Reduction::mean;
};

/// -log(softmax(logits)[label]), for logits of shape [C], [N, C] or [N, C, d...] and labels of that
/// shape without the C. The mean is NaN if every label is ignored or there are none. A label out of
/// range is a ShapeError, thrown at once on the CPU, and for a GPU when the host next reads a
/// result.
template <FloatingPoint T, detail::IndexType Label = std::int64_t>
Tensor<T> cross_entropy(const Tensor<T>& logits, const Tensor<Label>& labels,
                        CrossEntropyOptions options = {});

/// The squared difference between two tensors of one shape.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> mse_loss(const Tensor<T>& input, const Tensor<U>& target, LossOptions options = {});

/// The cross-entropy between sigmoid(logits) and the probabilities in `target`.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> binary_cross_entropy_with_logits(const Tensor<T>& logits, const Tensor<U>& target,
                                           LossOptions options = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/loss/loss-inl.hpp>
#endif
