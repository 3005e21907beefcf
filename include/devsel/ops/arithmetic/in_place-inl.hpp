#pragma once

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/arithmetic/in_place.hpp>
#include <devsel/ops/arithmetic/kernel.hpp>
#include <devsel/ops/arithmetic/update.hpp>
#include <devsel/ops/common/apply.hpp>

namespace devsel::detail::elementwise {

/// `op(x, other)` for an op that saves its operands for backward. It clones the operands that the
/// in-place update is about to overwrite.
template <class T>
Tensor<T> compute_on_clones(Tensor<T> (*op)(Operand<T>, Operand<T>), const Tensor<T>& x,
                            Operand<T> other) {
  if (other.tensor == nullptr) return op(x.clone(), other);
  return op(x.clone(), safe_from_update(x, *other.tensor));
}

template <Element T>
void add_in_place(const Tensor<T>& x, Operand<T> other) {
  update("add_", x, Add{}, [&] { return add<T>(x, other); }, Operand<T>{x}, other);
}

template <Number T>
void subtract_in_place(const Tensor<T>& x, Operand<T> other) {
  update("sub_", x, Sub{}, [&] { return subtract<T>(x, other); }, Operand<T>{x}, other);
}

template <Element T>
void multiply_in_place(const Tensor<T>& x, Operand<T> other) {
  update(
      "mul_", x, Mul{}, [&] { return compute_on_clones(multiply<T>, x, other); }, Operand<T>{x},
      other);
}

template <FloatingPoint T>
void divide_in_place(const Tensor<T>& x, Operand<T> other) {
  update(
      "div_", x, Div{}, [&] { return compute_on_clones(divide<T>, x, other); }, Operand<T>{x},
      other);
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(add_in_place);
DEVSEL_INSTANTIATE_FOR_NUMBERS(subtract_in_place);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(multiply_in_place);
DEVSEL_INSTANTIATE_FOR_FLOATS(divide_in_place);

}  // namespace devsel::detail::elementwise
