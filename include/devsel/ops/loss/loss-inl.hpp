#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/loss/cpu.hpp>
#include <devsel/ops/loss/loss.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/reduction/reduction.hpp>

namespace devsel {
namespace detail {

template <class T>
Tensor<T> reduce_losses(const Tensor<T>& losses, Reduction reduction) {
  if (reduction == Reduction::none) return losses;
  return reduction == Reduction::sum ? sum(losses) : mean(losses);
}

/// The shapes must be equal: broadcasting [N, 1] against [N] is a common mistake that silently
/// trains a useless model.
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
  if (needs_gradient(logits)) {
    const CrossEntropyRule<T> rule{Saved{logits}, Saved{labels}, normalisers, options.ignore_index};
    record(op, losses, wrt(logits, rule));
  }

  if (options.reduction == Reduction::mean) return sum(losses) / sum(counted);
  return reduce_losses(losses, options.reduction);
}

}  // namespace detail

template <FloatingPoint T, detail::IndexType Label>
Tensor<T> cross_entropy(const Tensor<T>& logits, const Tensor<Label>& labels,
                        CrossEntropyOptions options) {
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

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> mse_loss(const Tensor<T>& input, const Tensor<U>& target, LossOptions options) {
  detail::check_same_device("mse_loss", input.device(), target.device());
  detail::check_target_shape("mse_loss", input.shape(), target.shape());
  const Tensor<T> error = input - target;
  return detail::reduce_losses(error * error, options.reduction);
}

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> binary_cross_entropy_with_logits(const Tensor<T>& logits, const Tensor<U>& target,
                                           LossOptions options) {
  constexpr const char* op = "binary_cross_entropy_with_logits";
  detail::check_target_shape(op, logits.shape(), target.shape());
  const Tensor<T> losses = detail::apply<T>(op, detail::BinaryCrossEntropy{}, logits, target);

  if (detail::needs_gradient(logits, target)) {
    const Saved x{logits};
    const Saved y{target};
    detail::record(op, losses,
                   wrt(logits, [x, y](const Tensor<T>& grad) { return grad * (sigmoid(*x) - *y); }),
                   wrt(target, [x](const Tensor<T>& grad) { return -grad * *x; }));
  }
  return detail::reduce_losses(losses, options.reduction);
}

DEVSEL_INSTANTIATE_FOR_FLOATS(cross_entropy);
DEVSEL_INSTANTIATE_FOR_FLOATS(mse_loss);
DEVSEL_INSTANTIATE_FOR_FLOATS(binary_cross_entropy_with_logits);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/loss/cuda.cuh>
#endif
