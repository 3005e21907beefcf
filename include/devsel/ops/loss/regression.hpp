#pragma once

#include <devsel/ops/loss/options.hpp>

// Losses that compare each element with its target.

namespace devsel {

/// The squared difference between two tensors of one shape.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> mse_loss(const Tensor<T>& input, const Tensor<U>& target, LossOptions options = {});

/// The absolute difference between two tensors of one shape.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> l1_loss(const Tensor<T>& input, const Tensor<U>& target, LossOptions options = {});

struct HuberOptions {
  Reduction reduction = Reduction::mean;
  double delta = 1;
};

/// Half the squared difference up to a difference of `delta`, and linear beyond it.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> huber_loss(const Tensor<T>& input, const Tensor<U>& target, HuberOptions options = {});

struct SmoothL1Options {
  Reduction reduction = Reduction::mean;
  double beta = 1;
};

/// huber_loss with a delta of `beta`, divided by `beta`. For a beta of 0 it is l1_loss.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> smooth_l1_loss(const Tensor<T>& input, const Tensor<U>& target,
                         SmoothL1Options options = {});

struct KLDivOptions {
  /// `batchmean` divides the sum by the input's first size, and so gives the mean divergence.
  Reduction reduction = Reduction::mean;
  bool log_target = false;  ///< Whether the target holds logarithms, as the input does.
};

/// target * (log(target) - input), for an input of log-probabilities. The two broadcast. Where the
/// target's probability is 0, so are the loss and both gradients.
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> kl_div(const Tensor<T>& input, const Tensor<U>& target, KLDivOptions options = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/loss/regression-inl.hpp>
#endif
