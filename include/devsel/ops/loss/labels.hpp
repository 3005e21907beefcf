#pragma once

// The classes, labels and class weights of cross_entropy and nll_loss.

#include <cstdint>

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/loss/cpu.hpp>
#include <devsel/ops/loss/reduce_losses.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// `noun` is what a message calls the input.
inline int class_dim_of(const char* op, const char* noun, const Shape& input) {
  if (input.empty()) fail<ShapeError>("{}: the {} have no dimension of classes", op, noun);
  return input.dim() == 1 ? 0 : 1;
}

/// A view of `input` with its classes last, once the labels' shape has been checked.
template <class T>
Tensor<T> with_classes_last(const char* op, const char* noun, const Tensor<T>& input,
                            const Shape& labels) {
  const int class_dim = class_dim_of(op, noun, input.shape());
  const Shape expected = input.shape().without(class_dim);
  if (labels != expected) {
    fail<ShapeError>("{}: {} of shape {} need labels of shape {}, not {}", op, noun, input.shape(),
                     expected, labels);
  }

  Tensor<T> rows = input;
  for (int d = class_dim + 1; d < input.dim(); ++d) rows = rows.transpose(d - 1, d);
  return rows;
}

/// A weight for each class, or an undefined tensor.
template <class T>
Tensor<T> class_weights(const char* op, const AnyTensor& weight, std::int64_t classes) {
  if (!weight.defined()) return {};

  if (weight.shape() != Shape{classes}) {
    fail<ShapeError>("{}: weight has shape {}, but there are {} classes", op, weight.shape(),
                     classes);
  }
  return weights_as<T>(op, weight).contiguous();
}

/// The results of LabelWeights, in the labels' shape.
template <class T>
struct WeightedLabels {
  Tensor<T> weights;
  Tensor<std::int64_t> valid;
};

/// For contiguous labels and weights, and an input with its classes last.
template <class T>
WeightedLabels<T> weigh_labels(const char* op, const Tensor<T>& rows,
                               const Tensor<std::int64_t>& labels, const Tensor<T>& weight,
                               std::int64_t ignore_index) {
  if (needs_gradient(weight)) {
    fail<Error>("{}: with labels, weight can have no gradient; detach() it first", op);
  }
  WeightedLabels<T> out{allocate<T>(op, labels.shape(), rows.device()),
                        allocate<std::int64_t>(op, labels.shape(), rows.device())};

  Launch launch{op, rows.device()};
  launch.run(LabelWeights<T>{Grid{labels.numel()}, launch.write(out.weights),
                             launch.write(out.valid), launch.read(labels), launch.read(weight),
                             rows.size(-1), ignore_index, launch.faults()});
  return out;
}

template <class T>
Tensor<T> reduce_label_losses(const char* op, const Tensor<T>& losses, const Tensor<T>& weights,
                              Reduction reduction) {
  if (reduction == Reduction::mean) return sum(losses) / sum(weights);
  return reduce_losses(op, losses, reduction);
}

}  // namespace devsel::detail
