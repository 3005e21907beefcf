#pragma once

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/update.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/ternary/kernel.hpp>
#include <devsel/ops/ternary/ternary.hpp>

namespace devsel {
namespace detail::elementwise {

template <FloatingPoint T>
Tensor<T> interpolate_linearly(const Tensor<T>& start, const Tensor<T>& end, Operand<T> weight) {
  Tensor<T> out = apply<T>("lerp", Lerp{}, start, end, weight);
  if (!needs_gradient(start, end, weight)) return out;

  const SavedOperand share{weight};
  const auto for_start = [share](const Tensor<T>& grad) {
    return grad * subtract<T>(T{1}, *share);
  };
  const auto for_end = [share](const Tensor<T>& grad) { return multiply<T>(grad, *share); };
  const auto for_weight = [start = Saved{start}, end = Saved{end}](const Tensor<T>& grad) {
    return grad * (*end - *start);
  };
  record("lerp", out, wrt(start, for_start), wrt(end, for_end), wrt(weight.input(), for_weight));
  return out;
}

template <FloatingPoint T>
void interpolate_in_place(const Tensor<T>& start, const Tensor<T>& end, Operand<T> weight) {
  const auto recorded = [&] {
    const Tensor<T> weights = safe_from_update(start, weight.input());
    return interpolate_linearly(start.clone(), safe_from_update(start, end),
                                weights.defined() ? Operand<T>{weights} : weight);
  };
  update("lerp_", start, Lerp{}, recorded, Operand<T>{start}, Operand<T>{end}, weight);
}

template <FloatingPoint T>
Tensor<T> add_product(const Tensor<T>& x, const Tensor<T>& a, const Tensor<T>& b, double value) {
  Tensor<T> out = apply<T>("addcmul", AddScaledProduct{value}, x, a, b);
  if (!needs_gradient(x, a, b)) return out;

  const auto times = [value](const Tensor<T>& other) {
    return [other = Saved{other}, value](const Tensor<T>& grad) { return grad * (*other * value); };
  };
  record("addcmul", out, wrt(x, [](const Tensor<T>& grad) { return grad; }), wrt(a, times(b)),
         wrt(b, times(a)));
  return out;
}

DEVSEL_INSTANTIATE_FOR_FLOATS(interpolate_linearly);
DEVSEL_INSTANTIATE_FOR_FLOATS(interpolate_in_place);
DEVSEL_INSTANTIATE_FOR_FLOATS(add_product);

}  // namespace detail::elementwise

template <class T, class A, class B>
  requires detail::SameType<T, A, B> && FloatingPoint<T>
Tensor<T> addcmul_(const Tensor<T>& x, const Tensor<A>& a, const Tensor<B>& b, double value) {
  using Operand = detail::Operand<T>;
  const auto recorded = [&] {
    return addcmul(x, detail::safe_from_update(x, a), detail::safe_from_update(x, b), value);
  };
  detail::update("addcmul_", x, detail::AddScaledProduct{value}, recorded, Operand{x}, Operand{a},
                 Operand{b});
  return x;
}

template <class T, class A, class B>
  requires detail::SameType<T, A, B> && FloatingPoint<T>
Tensor<T> addcdiv(const Tensor<T>& x, const Tensor<A>& a, const Tensor<B>& b, double value) {
  Tensor<T> out = detail::apply<T>("addcdiv", detail::AddScaledQuotient{value}, x, a, b);
  if (!detail::needs_gradient(x, a, b)) return out;

  const auto for_a = [b = Saved{b}, value](const Tensor<T>& grad) { return grad * (value / *b); };
  const auto for_b = [a = Saved{a}, b = Saved{b}, value](const Tensor<T>& grad) {
    return grad * (-value * *a / *b / *b);
  };
  detail::record("addcdiv", out, wrt(x, [](const Tensor<T>& grad) { return grad; }), wrt(a, for_a),
                 wrt(b, for_b));
  return out;
}

template <class T, class A, class B>
  requires detail::SameType<T, A, B> && FloatingPoint<T>
Tensor<T> addcdiv_(const Tensor<T>& x, const Tensor<A>& a, const Tensor<B>& b, double value) {
  using Operand = detail::Operand<T>;
  const auto recorded = [&] {
    return addcdiv(x, detail::safe_from_update(x, a), detail::safe_from_update(x, b), value);
  };
  detail::update("addcdiv_", x, detail::AddScaledQuotient{value}, recorded, Operand{x}, Operand{a},
                 Operand{b});
  return x;
}

DEVSEL_INSTANTIATE_FOR_FLOATS(addcmul_);
DEVSEL_INSTANTIATE_FOR_FLOATS(addcdiv);
DEVSEL_INSTANTIATE_FOR_FLOATS(addcdiv_);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/ternary/cuda.cuh>
#endif
