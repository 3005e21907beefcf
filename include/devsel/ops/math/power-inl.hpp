#pragma once

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/math/kernel.hpp>
#include <devsel/ops/math/power.hpp>
#include <devsel/ops/math/unary.hpp>

namespace devsel::detail::elementwise {

/// A scalar becomes a 0-dim CPU tensor, which may be combined with tensors on any device.
template <class T>
Tensor<T> as_tensor(Operand<T> x) {
  return x.tensor != nullptr ? *x.tensor : full<T>({}, x.scalar, DeviceType::cpu);
}

template <FloatingPoint T>
Tensor<T> pow(Operand<T> base, Operand<T> exponent) {
  Tensor<T> out = apply<T>("pow", Pow{}, base, exponent);
  if (!needs_gradient(base, exponent)) return out;

  const Saved x{as_tensor(base)};
  const Saved p{as_tensor(exponent)};
  const auto for_base = [x, p](const Tensor<T>& grad) {
    return where<T>(*p == 0, T{0}, grad * *p * pow<T>(*x, *p - 1));
  };
  const auto for_exponent = [x, p](const Tensor<T>& grad) {
    return where<T>((*x == 0) & (*p >= 0), T{0}, grad * pow<T>(*x, *p) * log(*x));
  };
  record("pow", out, wrt(base.input(), for_base), wrt(exponent.input(), for_exponent));
  return out;
}

DEVSEL_INSTANTIATE_FOR_FLOATS(pow);

}  // namespace devsel::detail::elementwise
