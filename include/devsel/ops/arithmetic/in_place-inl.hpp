#pragma once

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/arithmetic/in_place.hpp>
#include <devsel/ops/arithmetic/kernel.hpp>
#include <devsel/ops/common/apply.hpp>

namespace devsel::detail::elementwise {

/// target = functor(target, other). `recorded()` computes the same result out of place, with
/// autograd, and must not save the target itself for backward.
template <class T, class Functor, class Recorded>
void update(const char* op, const Tensor<T>& target, const Functor& functor, Operand<T> other,
            [[maybe_unused]] Recorded recorded) {
  const Handle& handle = handle_of(target);
  check_writable(op, handle);

  Input<T> operand = input(other);
  Handle source;
  if (other.tensor != nullptr) {
    source = unaliased_source(op, *handle, handle_of(*other.tensor));
    operand.tensor = source.get();
  }

  if constexpr (FloatingPoint<T>) {
    if (needs_gradient(target, other)) {
      if (!operand.is_host_scalar()) check_same_device(op, target.device(), source->device());
      return overwrite(op, handle, handle_of(recorded()), CopyMode::blocking);
    }
  }
  map_into(op, *handle, functor, Input<T>{handle.get()}, operand);
  handle->storage->bump_version();
}

/// `op(x, other)` for an op that saves its operands for backward. It clones the operands that the
/// in-place update is about to overwrite.
template <class T>
Tensor<T> compute_on_clones(Tensor<T> (*op)(Operand<T>, Operand<T>), const Tensor<T>& x,
                            Operand<T> other) {
  const bool shares_memory =
      other.tensor != nullptr && handle_of(*other.tensor)->storage == handle_of(x)->storage;
  return shares_memory ? op(x.clone(), other.tensor->clone()) : op(x.clone(), other);
}

template <Element T>
void add_in_place(const Tensor<T>& x, Operand<T> other) {
  update("add_", x, Add{}, other, [&] { return add<T>(x, other); });
}

template <Number T>
void subtract_in_place(const Tensor<T>& x, Operand<T> other) {
  update("sub_", x, Sub{}, other, [&] { return subtract<T>(x, other); });
}

template <Element T>
void multiply_in_place(const Tensor<T>& x, Operand<T> other) {
  update("mul_", x, Mul{}, other, [&] { return compute_on_clones(multiply<T>, x, other); });
}

template <FloatingPoint T>
void divide_in_place(const Tensor<T>& x, Operand<T> other) {
  update("div_", x, Div{}, other, [&] { return compute_on_clones(divide<T>, x, other); });
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(add_in_place);
DEVSEL_INSTANTIATE_FOR_NUMBERS(subtract_in_place);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(multiply_in_place);
DEVSEL_INSTANTIATE_FOR_FLOATS(divide_in_place);

}  // namespace devsel::detail::elementwise
