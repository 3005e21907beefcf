#pragma once

#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/loss/margin.hpp>
#include <devsel/ops/loss/operands.hpp>
#include <devsel/ops/loss/reduce_losses.hpp>
#include <devsel/ops/loss/row_norms.hpp>

namespace devsel {
namespace detail {

/// The three must be on one device, have as many dimensions as each other, and broadcast.
template <class T>
void check_compared(const char* op, const Tensor<T>& a, const Tensor<T>& b, const Tensor<T>& c) {
  check_same_device(op, a.device(), b.device());
  check_same_device(op, a.device(), c.device());
  if (a.dim() != b.dim() || a.dim() != c.dim()) {
    fail<ShapeError>("{}: shapes {}, {} and {} must have the same number of dimensions", op,
                     a.shape(), b.shape(), c.shape());
  }
  common_loss_shape(op, common_loss_shape(op, a.shape(), b.shape()), c.shape());
}

template <FloatingPoint T>
Tensor<T> ranking_loss(const Tensor<T>& input1, const Tensor<T>& input2, const Tensor<T>& target,
                       MarginOptions options) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(ranking_loss<float>, input1, input2, target, options);
  } else {
    constexpr const char* op = "margin_ranking_loss";
    check_finite(op, "margin", options.margin);
    check_compared(op, input1, input2, target);

    const Tensor<T> shortfall = options.margin - (target * (input1 - input2));
    return reduce_losses(op, clamp(shortfall, T{0}), options.reduction);
  }
}

/// x / sqrt(sum(x * x) + 1e-12) along the last dimension. The constant, which is PyTorch's, enters
/// the norm as one more element, so that no square is taken here.
template <class T>
Tensor<T> unit_rows(const char* op, const Tensor<T>& x) {
  Shape shape = x.shape();
  shape[-1] = 1;
  const Tensor<T> padding = full<T>(shape, math::sqrt(double{1e-12F}), x.device());
  return x / euclidean_row_norms(op, cat({x, padding}, -1)).unsqueeze(-1);
}

template <FloatingPoint T>
Tensor<T> cosine_loss(const Tensor<T>& input1, const Tensor<T>& input2, const Tensor<T>& target,
                      MarginOptions options) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(cosine_loss<float>, input1, input2, target, options);
  } else {
    constexpr const char* op = "cosine_embedding_loss";
    check_finite(op, "margin", options.margin);
    if (target.dim() > 1 || input1.dim() != target.dim() + 1 || input2.dim() != input1.dim()) {
      fail<ShapeError>(
          "{}: expected shapes [N, D], [N, D] and [N], or [D], [D] and [], but got {}, {} and {}",
          op, input1.shape(), input2.shape(), target.shape());
    }
    check_compared(op, input1, input2, target.unsqueeze(-1));

    const Tensor<T> cosine = sum(unit_rows(op, input1) * unit_rows(op, input2), -1);
    const Tensor<T> if_unlike = where(target == -1, clamp(cosine - options.margin, T{0}), 0);
    return reduce_losses(op, where(target == 1, 1 - cosine, if_unlike), options.reduction);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(ranking_loss);
DEVSEL_INSTANTIATE_FOR_FLOATS(cosine_loss);

}  // namespace detail

template <class T, class U, class V>
  requires detail::SameType<T, U, V> && FloatingPoint<T>
Tensor<T> triplet_margin_loss(const Tensor<T>& anchor, const Tensor<U>& positive,
                              const Tensor<V>& negative, TripletMarginOptions options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(triplet_margin_loss<float>, anchor, positive, negative,
                                    options);
  } else {
    constexpr const char* op = "triplet_margin_loss";
    detail::check_positive_option(op, "margin", options.margin);
    detail::check_finite(op, "margin", options.margin);
    detail::check_positive_option(op, "p", options.p);
    detail::check_finite_not_negative(op, "eps", options.eps);
    detail::check_compared(op, anchor, positive, negative);

    const auto distance = [&](const Tensor<T>& a, const Tensor<T>& b) {
      return detail::row_norms(op, a - b + options.eps, options.p);
    };
    Tensor<T> to_negative = distance(anchor, negative);
    if (options.swap) to_negative = minimum(to_negative, distance(positive, negative));

    const Tensor<T> shortfall = distance(anchor, positive) - to_negative + options.margin;
    return detail::reduce_losses(op, clamp(shortfall, T{0}), options.reduction);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(triplet_margin_loss);

}  // namespace devsel
