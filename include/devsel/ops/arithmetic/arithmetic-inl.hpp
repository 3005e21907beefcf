#pragma once

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/arithmetic/kernel.hpp>
#include <devsel/ops/common/apply.hpp>

namespace devsel {

template <Number T>
Tensor<T> operator-(const Tensor<T>& x) {
  Tensor<T> out = detail::apply<T>("neg", detail::Mul{}, x, static_cast<T>(-1));

  if constexpr (FloatingPoint<T>) {
    const auto negated = [](const Tensor<T>& grad) { return -grad; };
    if (detail::needs_gradient(x)) detail::record("neg", out, wrt(x, negated));
  }
  return out;
}

DEVSEL_INSTANTIATE_FOR_NUMBERS(operator-);

namespace detail::elementwise {

template <Element T>
Tensor<T> add(Operand<T> a, Operand<T> b) {
  Tensor<T> out = apply<T>("add", Add{}, a, b);

  if constexpr (FloatingPoint<T>) {
    const auto same = [](const Tensor<T>& grad) { return grad; };
    if (needs_gradient(a, b)) record("add", out, wrt(a.input(), same), wrt(b.input(), same));
  }
  return out;
}

template <Number T>
Tensor<T> subtract(Operand<T> a, Operand<T> b) {
  Tensor<T> out = apply<T>("sub", Sub{}, a, b);

  if constexpr (FloatingPoint<T>) {
    if (!needs_gradient(a, b)) return out;
    record("sub", out, wrt(a.input(), [](const Tensor<T>& grad) { return grad; }),
           wrt(b.input(), [](const Tensor<T>& grad) { return -grad; }));
  }
  return out;
}

template <Element T>
Tensor<T> multiply(Operand<T> a, Operand<T> b) {
  Tensor<T> out = apply<T>("mul", Mul{}, a, b);

  if constexpr (FloatingPoint<T>) {
    if (!needs_gradient(a, b)) return out;
    const auto times = [](Operand<T> other) {
      return [other = SavedOperand{other}](const Tensor<T>& grad) {
        return multiply<T>(grad, *other);
      };
    };
    record("mul", out, wrt(a.input(), times(b)), wrt(b.input(), times(a)));
  }
  return out;
}

template <FloatingPoint T>
Tensor<T> divide(Operand<T> a, Operand<T> b) {
  Tensor<T> out = apply<T>("div", Div{}, a, b);
  if (!needs_gradient(a, b)) return out;

  const auto for_a = [b = SavedOperand{b}](const Tensor<T>& grad) { return divide<T>(grad, *b); };
  const auto for_b = [a = SavedOperand{a}, b = SavedOperand{b}](const Tensor<T>& grad) {
    return divide<T>(divide<T>(multiply<T>(-grad, *a), *b), *b);
  };
  record("div", out, wrt(a.input(), for_a), wrt(b.input(), for_b));
  return out;
}

template <Number T>
Tensor<T> floor_divide(Operand<T> a, Operand<T> b) {
  return apply<T>("floor_divide", FloorDivide{}, a, b);
}

template <Number T>
Tensor<T> remainder(Operand<T> a, Operand<T> b) {
  Tensor<T> out = apply<T>("remainder", Remainder{}, a, b);

  if constexpr (FloatingPoint<T>) {
    if (!needs_gradient(a, b)) return out;
    const auto for_b = [a = SavedOperand{a}, b = SavedOperand{b}](const Tensor<T>& grad) {
      return -grad * floor_divide<T>(*a, *b);
    };
    record("remainder", out, wrt(a.input(), [](const Tensor<T>& grad) { return grad; }),
           wrt(b.input(), for_b));
  }
  return out;
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(add);
DEVSEL_INSTANTIATE_FOR_NUMBERS(subtract);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(multiply);
DEVSEL_INSTANTIATE_FOR_FLOATS(divide);
DEVSEL_INSTANTIATE_FOR_NUMBERS(floor_divide);
DEVSEL_INSTANTIATE_FOR_NUMBERS(remainder);

}  // namespace detail::elementwise
}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/arithmetic/cuda.cuh>
#endif
