#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/cpu/loss.hpp>
#include <devsel/ops/arithmetic.hpp>
#include <devsel/ops/reduction.hpp>
#include <devsel/ops/unary.hpp>

// None of these waits for the device, forward or backward.

namespace devsel {

/// What becomes of the losses of single elements.
enum class Reduction { none, mean, sum };

struct CrossEntropyOptions {
  std::int64_t ignore_index = -100;  ///< This label has no loss, and is left out of the mean.
  Reduction reduction = Reduction::mean;
};

struct LossOptions {
  Reduction reduction = Reduction::mean;
};

namespace detail {

template <class T>
Tensor<T> reduce_losses(const Tensor<T>& losses, Reduction reduction) {
  if (reduction == Reduction::none) return losses;
  return reduction == Reduction::sum ? sum(losses) : mean(losses);
}

/// Broadcasting [N, 1] against [N] is a classic mistake, and trains a useless model in silence.
inline void check_target_shape(const char* op, const Shape& input, const Shape& target) {
  if (input == target) return;
  fail<ShapeError>("{}: the target has shape {}, but the input has shape {}", op, target, input);
}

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

/// For contiguous operands, with the classes last.
template <class T>
Tensor<T> cross_entropy_of_rows(const Tensor<T>& logits, const Tensor<std::int64_t>& labels,
                                CrossEntropyOptions options) {
  constexpr const char* op = "cross_entropy";
  const Device device = logits.device();
  Tensor<T> losses = allocate<T>(op, labels.shape(), device);
  const Tensor<T> counted = allocate<T>(op, labels.shape(), device);
  const Tensor<T> normalisers = allocate<T>(op, {labels.numel(), 2}, device);

  Launch launch{op, device};
  launch.run(CrossEntropy<T>{launch.write(losses), launch.write(counted), launch.write(normalisers),
                             labelled_rows(launch, logits, labels, options.ignore_index),
                             launch.faults()});
  if (records(logits)) {
    const CrossEntropyRule<T> rule{Saved{logits}, Saved{labels}, normalisers, options.ignore_index};
    record(op, losses, wrt(logits, rule));
  }

  if (options.reduction == Reduction::mean) return sum(losses) / sum(counted);
  return reduce_losses(losses, options.reduction);
}

}  // namespace detail

/// -log(softmax(logits)[label]), for logits of shape [C], [N, C] or [N, C, d...] and labels that
/// lack the C. A mean of no labels is NaN. A bad label is a ShapeError: at once on the CPU, and on
/// a GPU at the next read by the host.
template <std::floating_point T, detail::IndexType Label = std::int64_t>
Tensor<T> cross_entropy(const Tensor<T>& logits, const Tensor<Label>& labels,
                        CrossEntropyOptions options = {}) {
  if (logits.dim() == 0) throw ShapeError("cross_entropy: the logits have no dimension of classes");
  const int class_dim = logits.dim() == 1 ? 0 : 1;
  const Shape expected = logits.shape().without(class_dim);
  if (labels.shape() != expected) {
    detail::fail<ShapeError>("cross_entropy: logits of shape {} need labels of shape {}, not {}",
                             logits.shape(), expected, labels.shape());
  }

  Tensor<T> rows = logits;
  for (int d = class_dim + 1; d < logits.dim(); ++d) rows = rows.transpose(d - 1, d);
  return detail::cross_entropy_of_rows(rows.contiguous(), labels.contiguous(), options);
}

/// The squared difference between two tensors of one shape.
template <class T, class U = T>
  requires detail::SameType<T, U> && std::floating_point<T>
Tensor<T> mse_loss(const Tensor<T>& input, const Tensor<U>& target, LossOptions options = {}) {
  detail::check_same_device("mse_loss", input.device(), target.device());
  detail::check_target_shape("mse_loss", input.shape(), target.shape());
  const Tensor<T> error = input - target;
  return detail::reduce_losses(error * error, options.reduction);
}

/// The cross-entropy between sigmoid(logits) and the probabilities in `target`.
template <class T, class U = T>
  requires detail::SameType<T, U> && std::floating_point<T>
Tensor<T> binary_cross_entropy_with_logits(const Tensor<T>& logits, const Tensor<U>& target,
                                           LossOptions options = {}) {
  constexpr const char* op = "binary_cross_entropy_with_logits";
  detail::check_target_shape(op, logits.shape(), target.shape());
  const Tensor<T> losses = detail::apply<T>(op, detail::BinaryCrossEntropy{}, logits, target);

  if (detail::records(logits, target)) {
    const Saved x{logits};
    const Saved y{target};
    detail::record(op, losses,
                   wrt(logits, [x, y](const Tensor<T>& grad) { return grad * (sigmoid(*x) - *y); }),
                   wrt(target, [x](const Tensor<T>& grad) { return -grad * *x; }));
  }
  return detail::reduce_losses(losses, options.reduction);
}

}  // namespace devsel
