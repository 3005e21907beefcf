#pragma once

#include <devsel/ops/common/operands.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/elementwise.hpp>

// Running an elementwise functor on operands, and saving them for backward.

namespace devsel::detail {

template <class T>
Input<T> input(const Operand<T>& x) {
  return x.tensor != nullptr ? Input<T>{handle_of(*x.tensor).get()} : Input<T>{x.scalar};
}

/// functor(operands...) as a new tensor, for tensors and scalars of type T. Records no gradient.
template <class T, class Functor, class... X>
Tensor<typename Map<Functor, T>::Out> apply(const char* op, const Functor& functor,
                                            const X&... operands) {
  return Tensor<typename Map<Functor, T>::Out>{map_new(op, functor, input<T>(operands)...)};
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
  T scalar_;
};

}  // namespace devsel::detail
