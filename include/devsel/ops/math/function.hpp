#pragma once

#include <concepts>

#include <devsel/backend/common/derivative.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/factories/factories.hpp>

// What the definitions of elementwise functions share.

namespace devsel::detail {

/// A scalar becomes a 0-dim CPU tensor, which may be combined with tensors on any device.
template <class T>
Tensor<T> as_tensor(Operand<T> x) {
  return x.tensor != nullptr ? *x.tensor : full<T>({}, static_cast<T>(x.scalar), DeviceType::cpu);
}

/// Records an op whose result is piecewise constant.
template <class T, class... Inputs>
void record_zero_gradient(const char* op, const Tensor<T>& out, const Inputs&... inputs) {
  if (!needs_gradient(inputs...)) return;
  const auto zero = [](const Tensor<T>& grad) { return zeros_like(grad); };
  record(op, out, wrt(inputs, zero)...);
}

template <class Function, class T>
void record_unary(const char* op, const Function& function, const Tensor<T>& out,
                  const Tensor<T>& x) {
  if constexpr (HasGradient<Function>) {
    const Saved kept{std::derived_from<Function, FromInput> ? x : out};
    record(op, out, wrt(x, [op, function, kept](const Tensor<T>& grad) {
             return apply<T>(op, GradientOf<Function>{{}, function}, grad, *kept);
           }));
  } else {
    record_zero_gradient(op, out, x);
  }
}

/// function(x), with its gradient. The functor may have parameters, and serve several ops.
template <class Function, class T>
Tensor<T> unary(const char* op, const Function& function, const Tensor<T>& x) {
  Tensor<T> out = apply<T>(op, function, x);
  if constexpr (FloatingPoint<T>) {
    if (needs_gradient(x)) record_unary(op, function, out, x);
  }
  return out;
}

template <class Function, class T>
Tensor<T> unary(const Tensor<T>& x) {
  return unary(Function::name, Function{}, x);
}

}  // namespace devsel::detail
