#pragma once

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/math/function.hpp>

// Gradients that are written with ordinary ops. A slope is passed as a pointer, so that all the
// functions share one compiled rule.

namespace devsel::detail {

/// The derivative of a function of one variable.
template <class T>
using Slope = Tensor<T> (*)(const Tensor<T>&);

/// A partial derivative of a function of two.
template <class T>
using PartialSlope = Tensor<T> (*)(const Tensor<T>&, const Tensor<T>&);

template <class T>
void record_slope(const char* op, const Tensor<T>& out, const Tensor<T>& x, Slope<T> slope) {
  if (!needs_gradient(x)) return;
  record(op, out,
         wrt(x, [x = Saved{x}, slope](const Tensor<T>& grad) { return grad * slope(*x); }));
}

template <class T>
void record_slopes(const char* op, const Tensor<T>& out, Operand<T> a, Operand<T> b,
                   PartialSlope<T> for_a, PartialSlope<T> for_b) {
  if (!needs_gradient(a, b)) return;

  const Saved first{as_tensor(a)};
  const Saved second{as_tensor(b)};
  const auto rule = [&](PartialSlope<T> slope) {
    return [first, second, slope](const Tensor<T>& grad) { return grad * slope(*first, *second); };
  };
  record(op, out, wrt(a.input(), rule(for_a)), wrt(b.input(), rule(for_b)));
}

template <class T, class Function>
Tensor<T> with_slope(const char* op, Function function, const Tensor<T>& x, Slope<T> slope) {
  Tensor<T> out = apply<T>(op, function, x);
  record_slope(op, out, x, slope);
  return out;
}

}  // namespace devsel::detail
