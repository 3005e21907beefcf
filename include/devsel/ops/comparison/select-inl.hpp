#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/kernel.hpp>
#include <devsel/ops/comparison/select.hpp>

namespace devsel {
namespace detail {

namespace elementwise {

template <Element T>
Tensor<T> where(const Tensor<bool>& condition, Operand<T> a, Operand<T> b) {
  Tensor<T> out{map_new("where", Where{}, input<bool>(condition), input(a), input(b))};

  if constexpr (FloatingPoint<T>) {
    if (!needs_gradient(a, b)) return out;
    const Saved mask{condition};
    record("where", out,
           wrt(a.input(), [mask](const Tensor<T>& grad) { return where<T>(*mask, grad, T{0}); }),
           wrt(b.input(), [mask](const Tensor<T>& grad) { return where<T>(*mask, T{0}, grad); }));
  }
  return out;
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
DEVSEL_INSTANTIATE_FOR_ELEMENTS(maximum);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(minimum);

}  // namespace elementwise
}  // namespace detail

template <Number T>
Tensor<T> clamp(const Tensor<T>& x, detail::Bound<T> min, detail::Bound<T> max) {
  if (!min && !max) throw Error("clamp: give at least one of min and max");

  const auto limit = [](auto bound) {
    return detail::scalar_as<T>(
        "clamp", static_cast<std::conditional_t<std::integral<T>, std::int64_t, T>>(bound));
  };
  Tensor<T> out = min ? detail::apply<T>("clamp", detail::Maximum{}, x, limit(*min)) : x;
  if (max) out = detail::apply<T>("clamp", detail::Minimum{}, out, limit(*max));

  if constexpr (FloatingPoint<T>) {
    if (!detail::needs_gradient(x)) return out;
    const T low = min.value_or(-detail::math::infinity<T>);
    const T high = max.value_or(detail::math::infinity<T>);
    detail::record("clamp", out, wrt(x, [x = Saved{x}, low, high](const Tensor<T>& grad) {
                     return where((*x >= low) & (*x <= high), grad, 0);
                   }));
  }
  return out;
}

DEVSEL_INSTANTIATE_FOR_NUMBERS(clamp);

}  // namespace devsel
