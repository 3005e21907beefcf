#pragma once

#include <devsel/ops/common/operands.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/elementwise.hpp>

// Running an elementwise functor on operands, and saving them for backward.

namespace devsel::detail {

template <class T>
Input<compute_t<T>> input(const Operand<T>& x) {
  using Wide = Input<compute_t<T>>;
  return x.tensor != nullptr ? Wide{handle_of(*x.tensor).get()} : Wide{x.scalar};
}

/// The element type of a result that a kernel gives as Out, for operands of T.
template <class Out, class T>
using ResultOf = std::conditional_t<std::same_as<Out, compute_t<T>>, T, Out>;

/// functor(operands...) as a new tensor, for tensors and scalars of type T. Records no gradient.
template <class T, class Functor, class... X,
          class Out = ResultOf<typename Map<Functor, compute_t<T>>::Out, T>>
Tensor<Out> apply(const char* op, const Functor& functor, const X&... operands) {
  return Tensor<Out>{map_new(op, dtype_of<Out>, functor, input<T>(operands)...)};
}

template <class T>
bool is_recorded(const Operand<T>& x) {
  return x.tensor != nullptr && is_recorded(*x.tensor);
}

/// Like Saved, for an operand that may be a scalar.
template <class T>
class SavedOperand {
 public:
  explicit SavedOperand(const Operand<T>& x) : tensor_{x.input()}, scalar_{x.scalar} {}

  Operand<T> operator*() const {
    return tensor_->defined() ? Operand<T>{*tensor_} : Operand<T>{scalar_};
  }

 private:
  Saved<T> tensor_;
  compute_t<T> scalar_;
};

}  // namespace devsel::detail
