#pragma once

#include <concepts>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/arithmetic/update.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/kernel.hpp>
#include <devsel/ops/comparison/select.hpp>

namespace devsel::detail::elementwise {

template <Element T>
Tensor<T> where(const Tensor<bool>& condition, Operand<T> a, Operand<T> b) {
  Tensor<T> out{map_new("where", dtype_of<T>, Where{}, input<bool>(condition), input(a), input(b))};

  if constexpr (FloatingPoint<T>) {
    if (!needs_gradient(a, b)) return out;
    const Saved mask{condition};
    record("where", out,
           wrt(a.input(), [mask](const Tensor<T>& grad) { return where<T>(*mask, grad, T{0}); }),
           wrt(b.input(), [mask](const Tensor<T>& grad) { return where<T>(*mask, T{0}, grad); }));
  }
  return out;
}

template <Element T>
void fill_where(const Tensor<T>& x, const Tensor<bool>& mask, T value) {
  const auto recorded = [&] { return where<T>(mask, value, x); };
  update("masked_fill_", x, Where{}, recorded, Operand<bool>{mask}, Operand<T>{value},
         Operand<T>{x});
}

/// The gradient goes to the operand that was chosen; a tie splits it.
template <class Choose, class T>
Tensor<T> extremum(const char* op, Operand<T> a, Operand<T> b) {
  Tensor<T> out = apply<T>(op, Choose{}, a, b);

  if constexpr (FloatingPoint<T>) {
    if (!needs_gradient(a, b)) return out;
    const auto share = [](Operand<T> own, Operand<T> other) {
      return [mine = SavedOperand{own}, theirs = SavedOperand{other}](const Tensor<T>& grad) {
        const Tensor<bool> lost =
            std::same_as<Choose, Maximum> ? less("lt", *mine, *theirs) : less("lt", *theirs, *mine);
        return where<T>(lost, T{0}, where<T>(equal("eq", *mine, *theirs), grad / 2, grad));
      };
    };
    record(op, out, wrt(a.input(), share(a, b)), wrt(b.input(), share(b, a)));
  }
  return out;
}

template <Element T>
Tensor<T> maximum(Operand<T> a, Operand<T> b) {
  return extremum<Maximum>("maximum", a, b);
}

template <Element T>
Tensor<T> minimum(Operand<T> a, Operand<T> b) {
  return extremum<Minimum>("minimum", a, b);
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(where);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(fill_where);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(maximum);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(minimum);

}  // namespace devsel::detail::elementwise
