#pragma once

#include <devsel/ops/loss/options.hpp>

// Losses that compare inputs with each other. The tensors broadcast, and a target of 1 or -1 may be
// of any type.

namespace devsel {

struct MarginOptions {
  double margin = 0;
  Reduction reduction = Reduction::mean;
};

namespace detail {

template <FloatingPoint T>
Tensor<T> ranking_loss(const Tensor<T>& input1, const Tensor<T>& input2, const Tensor<T>& target,
                       MarginOptions options);

template <FloatingPoint T>
Tensor<T> cosine_loss(const Tensor<T>& input1, const Tensor<T>& input2, const Tensor<T>& target,
                      MarginOptions options);

}  // namespace detail

/// max(0, margin - target * (input1 - input2)).
template <class T, class U = T, Number Sign = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> margin_ranking_loss(const Tensor<T>& input1, const Tensor<U>& input2,
                              const Tensor<Sign>& target, MarginOptions options = {}) {
  return detail::ranking_loss(input1, input2, target.template to<T>(), options);
}

/// 1 - cos where the target is 1, max(0, cos - margin) where it is -1, and otherwise 0. The inputs
/// have shape [N, D] or [D], and the target [N] or [].
template <class T, class U = T, Number Sign = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> cosine_embedding_loss(const Tensor<T>& input1, const Tensor<U>& input2,
                                const Tensor<Sign>& target, MarginOptions options = {}) {
  return detail::cosine_loss(input1, input2, target.template to<T>(), options);
}

struct TripletMarginOptions {
  double margin = 1;
  double p = 2;       ///< The order of the norm, which may be infinity.
  double eps = 1e-6;  ///< Added to each difference.
  bool swap = false;  ///< Measures the negative from the positive, where that is nearer.
  Reduction reduction = Reduction::mean;
};

/// max(0, margin + |anchor - positive| - |anchor - negative|), with norms along the last dimension.
template <class T, class U = T, class V = T>
  requires detail::SameType<T, U, V> && FloatingPoint<T>
Tensor<T> triplet_margin_loss(const Tensor<T>& anchor, const Tensor<U>& positive,
                              const Tensor<V>& negative, TripletMarginOptions options = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/loss/margin-inl.hpp>
#endif
