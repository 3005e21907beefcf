#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/gather_scatter.hpp>
#include <devsel/ops/loss/cross_entropy.hpp>
#include <devsel/ops/loss/labels.hpp>
#include <devsel/ops/loss/operands.hpp>
#include <devsel/ops/loss/row_losses.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/softmax/softmax.hpp>

namespace devsel {
namespace detail {

template <FloatingPoint T>
Tensor<T> cross_entropy_of_labels(const Tensor<T>& logits, const Tensor<std::int64_t>& labels,
                                  const CrossEntropyOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(cross_entropy_of_labels<float>, logits, labels, options);
  } else {
    if (options.weight.defined() || options.label_smoothing != 0) {
      const auto loss =
          options.weight.defined() ? options.weight.loss : options.label_smoothing.loss;
      return Tensor<T>{handle_of(loss(logits, labels, options))};
    }

    constexpr const char* op = "cross_entropy";
    const Tensor<T> rows = with_classes_last(op, "logits", logits, labels.shape()).contiguous();
    const RowLosses<T> each =
        cross_entropy_of_rows(rows, labels.contiguous(), options.ignore_index);
    return reduce_label_losses(op, each.losses, each.counted, options.reduction);
  }
}

template <FloatingPoint T>
Tensor<T> WeightedCrossEntropy::run(const Tensor<T>& logits, const AnyTensor& target,
                                    const Options& options) {
  const double smoothing = options.label_smoothing;
  check_fraction(name, "label_smoothing", smoothing);
  const Tensor<std::int64_t> labels = target.as<std::int64_t>().contiguous();
  const Tensor<T> rows = with_classes_last(name, "logits", logits, labels.shape()).contiguous();

  Tensor<T> weight = class_weights<T>(name, options.weight, rows.size(-1));
  if (!weight.defined()) weight = ones<T>({rows.size(-1)}, rows.device());
  const Tensor<T> weights = weigh_labels(name, rows, labels, weight, options.ignore_index).weights;

  Tensor<T> losses;
  if (smoothing == 0) {
    const RowLosses<T> each = cross_entropy_of_rows(rows, labels, options.ignore_index);
    losses = weighted_losses(name, weights, each.losses);
  } else {
    const RowLosses<T> each = cross_entropy_of_rows(rows.detach(), labels, options.ignore_index);
    const SmoothedCrossEntropy<T> smoothed{Saved{rows}, Saved{labels}, Saved{weight},
                                           weights,     each,          smoothing};
    losses = smoothed.losses();
    if (needs_gradient(rows)) record(name, losses, wrt(rows, smoothed));
  }
  return reduce_label_losses(name, losses, weights, options.reduction);
}

/// -sum(target * log(softmax(logits))) along `dim`, leaving out each class whose target is 0.
template <class T>
Tensor<T> cross_entropy_along(const char* op, const Tensor<T>& logits, const Tensor<T>& target,
                              int dim) {
  const Tensor<T> log_probs = log_softmax(logits.detach(), dim);
  Tensor<T> losses = -sum(apply<T>(op, WeightedTerm{}, target, log_probs), dim);
  if (!needs_gradient(logits, target)) return losses;

  const auto for_logits = [op, dim, log_probs, y = Saved{target}](const Tensor<T>& grad) {
    const Tensor<T> shares = apply<T>(op, WeightedTerm{}, *y, grad.unsqueeze(dim));
    return apply<T>(op, WeightedTerm{}, sum(shares, dim, true), exp(log_probs)) - shares;
  };
  const auto for_target = [op, dim, log_probs, y = Saved{target}](const Tensor<T>& grad) {
    return apply<T>(op, WeightedTermGradient{}, -grad.unsqueeze(dim), *y, log_probs);
  };
  record(op, losses, wrt(logits, for_logits), wrt(target, for_target));
  return losses;
}

template <FloatingPoint T>
Tensor<T> cross_entropy_of_probabilities(const Tensor<T>& logits, const Tensor<T>& target,
                                         const CrossEntropyOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(cross_entropy_of_probabilities<float>, logits, target, options);
  } else {
    constexpr const char* op = "cross_entropy";
    const int dim = class_dim_of(op, "logits", logits.shape());
    if (target.shape() != logits.shape()) {
      fail<ShapeError>(
          "{}: a target of floats holds probabilities, and needs the logits' shape {}, not {}; "
          "convert labels with .to<std::int64_t>()",
          op, logits.shape(), target.shape());
    }
    if (options.ignore_index >= 0) {
      fail<Error>("{}: ignore_index is {}, but the target holds probabilities and not labels", op,
                  options.ignore_index);
    }
    const double smoothing = options.label_smoothing;
    check_fraction(op, "label_smoothing", smoothing);

    const std::int64_t classes = logits.size(dim);
    Tensor<T> shares = target;
    if (smoothing != 0 && classes != 0) {
      shares = (target * (1 - smoothing)) + (smoothing / static_cast<double>(classes));
    }
    if (Tensor<T> weight = class_weights<T>(op, options.weight, classes); weight.defined()) {
      check_same_device(op, logits.device(), weight.device());
      for (int d = dim + 1; d < logits.dim(); ++d) weight = weight.unsqueeze(-1);
      shares = shares * weight;
    }
    return reduce_losses(op, cross_entropy_along(op, logits, shares, dim), options.reduction);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(cross_entropy_of_labels);
DEVSEL_INSTANTIATE_FOR_COMPUTE_FLOATS(WeightedCrossEntropy::run);
DEVSEL_INSTANTIATE_FOR_FLOATS(cross_entropy_of_probabilities);

}  // namespace detail

template <FloatingPoint T, detail::IndexType Label>
Tensor<T> nll_loss(const Tensor<T>& log_probs, const Tensor<Label>& labels,
                   const NLLOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(nll_loss<float>, log_probs, labels, options);
  } else {
    constexpr const char* op = "nll_loss";
    const Tensor<T> rows = detail::with_classes_last(op, "log_probs", log_probs, labels.shape());
    const Tensor<T> weight = detail::class_weights<T>(op, options.weight, rows.size(-1));
    const auto [weights, valid] =
        detail::weigh_labels(op, rows, labels.contiguous(), weight, options.ignore_index);

    // With no classes there is nothing to gather, and every label must be ignored.
    const Tensor<T> chosen =
        rows.size(-1) == 0
            ? sum(rows, -1)
            : detail::gather_along(op, rows, rows.dim() - 1, valid.unsqueeze(-1)).squeeze(-1);
    const Tensor<T> losses = detail::weighted_losses(op, weights, -chosen);
    return detail::reduce_label_losses(op, losses, weights, options.reduction);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(nll_loss);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/loss/cuda.cuh>
#endif
