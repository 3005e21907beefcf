#pragma once

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/require.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/loss/binary.hpp>
#include <devsel/ops/loss/operands.hpp>
#include <devsel/ops/loss/reduce_losses.hpp>
#include <devsel/ops/math/unary.hpp>

namespace devsel {
namespace detail {

template <FloatingPoint T>
Tensor<T> logit_loss(const Tensor<T>& logits, const Tensor<T>& target,
                     const BCEWithLogitsOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(logit_loss<float>, logits, target, options);
  } else {
    constexpr const char* op = WeightedLogitLoss::name;
    check_loss_target(op, logits, target);
    if (options.weight.defined() || options.pos_weight.defined()) {
      const auto loss = options.weight.defined() ? options.weight.loss : options.pos_weight.loss;
      return Tensor<T>{handle_of(loss(logits, target, options))};
    }

    const Tensor<T> losses = apply<T>(op, BinaryCrossEntropy{}, logits, target);
    if (needs_gradient(logits, target)) {
      const Saved x{logits};
      const Saved y{target};
      record(op, losses,
             wrt(logits, [x, y](const Tensor<T>& grad) { return grad * (sigmoid(*x) - *y); }),
             wrt(target, [x](const Tensor<T>& grad) { return -grad * *x; }));
    }
    return reduce_losses(op, losses, options.reduction);
  }
}

/// An element whose incoming gradient is 0 passes on 0, so that a weight can mask a NaN.
template <class T>
Tensor<T> balanced_logit_losses(const char* op, const Tensor<T>& logits, const Tensor<T>& target,
                                const Tensor<T>& pos_weight) {
  using Loss = BalancedBinaryCrossEntropy;
  Tensor<T> losses = apply<T>(op, Loss{}, logits, target, pos_weight);
  if (!needs_gradient(logits, target, pos_weight)) return losses;

  const Saved x{logits};
  const Saved y{target};
  const Saved p{pos_weight};
  const auto for_logits = [op, x, y, p](const Tensor<T>& grad) {
    const Tensor<T> slope = ((1 - *y) * sigmoid(*x)) - (*p * *y * sigmoid(-*x));
    return apply<T>(op, WeightedTerm{}, grad, slope);
  };
  const auto for_target = [op, x, p](const Tensor<T>& grad) {
    const Tensor<T> slope = apply<T>(op, Loss{}, *x, T{1}, *p) - apply<T>(op, Loss{}, *x, T{0}, *p);
    return apply<T>(op, WeightedTerm{}, grad, slope);
  };
  const auto for_pos_weight = [op, x, y](const Tensor<T>& grad) {
    const Tensor<T> slope = apply<T>(op, WeightedTerm{}, *y, apply<T>(op, Loss{}, *x, T{1}, T{1}));
    return apply<T>(op, WeightedTerm{}, grad, slope);
  };
  record(op, losses, wrt(logits, for_logits), wrt(target, for_target),
         wrt(pos_weight, for_pos_weight));
  return losses;
}

template <FloatingPoint T>
Tensor<T> WeightedLogitLoss::run(const Tensor<T>& logits, const AnyTensor& target,
                                 const Options& options) {
  const Tensor<T> weight = element_weights(name, "weight", options.weight, logits);
  Tensor<T> pos_weight = element_weights(name, "pos_weight", options.pos_weight, logits);
  if (!pos_weight.defined()) pos_weight = ones<T>({}, logits.device());

  const Tensor<T> losses = balanced_logit_losses(name, logits, target.as<T>(), pos_weight);
  return reduce_losses(name, weighted_losses(name, weight, losses), options.reduction);
}

DEVSEL_INSTANTIATE_FOR_FLOATS(logit_loss);
DEVSEL_INSTANTIATE_FOR_COMPUTE_FLOATS(WeightedLogitLoss::run);

}  // namespace detail

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> binary_cross_entropy(const Tensor<T>& input, const Tensor<U>& target,
                               const BCEOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(binary_cross_entropy<float>, input, target, options);
  } else {
    constexpr const char* op = "binary_cross_entropy";
    detail::check_loss_target(op, input, target);
    const Tensor<T> weight = detail::element_weights(op, "weight", options.weight, input);
    detail::require_all((input >= 0) & (input <= 1),
                        "binary_cross_entropy: every input must be from 0 to 1; for logits, use "
                        "binary_cross_entropy_with_logits");
    detail::require_all((target >= 0) & (target <= 1),
                        "binary_cross_entropy: every target must be from 0 to 1");

    using Loss = detail::ProbabilityLoss;
    const Tensor<T> losses = detail::apply<T>(op, Loss{}, input, target);
    if (detail::needs_gradient(input, target)) {
      const Saved x{input};
      const auto for_input = [x, y = Saved{target}](const Tensor<T>& grad) {
        return detail::apply<T>(op, detail::ProbabilityLossGradient{}, grad, *x, *y);
      };
      const auto for_target = [x](const Tensor<T>& grad) {
        return grad *
               (detail::apply<T>(op, Loss{}, *x, T{1}) - detail::apply<T>(op, Loss{}, *x, T{0}));
      };
      detail::record(op, losses, wrt(input, for_input), wrt(target, for_target));
    }
    return detail::reduce_losses(op, detail::weighted_losses(op, weight, losses),
                                 options.reduction);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(binary_cross_entropy);

}  // namespace devsel
