#pragma once

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/special/kernel.hpp>
#include <devsel/ops/special/slope.hpp>
#include <devsel/ops/special/trigonometric.hpp>

namespace devsel {
namespace detail::elementwise {

/// The length of (x, y) as a divisor: 1 at the origin, where what it divides is 0.
template <class T>
Tensor<T> nonzero_radius(const Tensor<T>& x, const Tensor<T>& y) {
  const Tensor<T> radius = hypot<T>(x, y);
  return where<T>(radius == 0, T{1}, radius);
}

template <FloatingPoint T>
Tensor<T> atan2(Operand<T> y, Operand<T> x) {
  const auto for_y = [](const Tensor<T>& rise, const Tensor<T>& run) {
    const Tensor<T> radius = nonzero_radius(run, rise);
    return run / radius / radius;
  };
  const auto for_x = [](const Tensor<T>& rise, const Tensor<T>& run) {
    const Tensor<T> radius = nonzero_radius(run, rise);
    return -rise / radius / radius;
  };
  Tensor<T> out = apply<T>("atan2", Atan2{}, y, x);
  record_slopes<T>("atan2", out, y, x, for_y, for_x);
  return out;
}

template <FloatingPoint T>
Tensor<T> hypot(Operand<T> x, Operand<T> y) {
  const auto for_x = [](const Tensor<T>& a, const Tensor<T>& b) {
    return a / nonzero_radius(a, b);
  };
  const auto for_y = [](const Tensor<T>& a, const Tensor<T>& b) {
    return b / nonzero_radius(a, b);
  };
  Tensor<T> out = apply<T>("hypot", Hypot{}, x, y);
  record_slopes<T>("hypot", out, x, y, for_x, for_y);
  return out;
}

DEVSEL_INSTANTIATE_FOR_FLOATS(atan2);
DEVSEL_INSTANTIATE_FOR_FLOATS(hypot);

}  // namespace detail::elementwise

/// It has no kernel, since CUDA's own tan uses local memory.
template <FloatingPoint T>
Tensor<T> tan(const Tensor<T>& x) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(tan<float>, x);
  } else {
    return sin(x) / cos(x);
  }
}

template <FloatingPoint T>
Tensor<T> asin(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return rsqrt((1 - at) * (1 + at)); };
  return detail::with_slope<T>("asin", detail::Asin{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> acos(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return -rsqrt((1 - at) * (1 + at)); };
  return detail::with_slope<T>("acos", detail::Acos{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> atan(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return 1 / (1 + (at * at)); };
  return detail::with_slope<T>("atan", detail::Atan{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> sinh(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return cosh(at); };
  return detail::with_slope<T>("sinh", detail::Sinh{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> cosh(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return sinh(at); };
  return detail::with_slope<T>("cosh", detail::Cosh{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> asinh(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return 1 / hypot(at, 1); };
  return detail::with_slope<T>("asinh", detail::Asinh{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> acosh(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return rsqrt(at - 1) * rsqrt(at + 1); };
  return detail::with_slope<T>("acosh", detail::Acosh{}, x, slope);
}

template <FloatingPoint T>
Tensor<T> atanh(const Tensor<T>& x) {
  const auto slope = [](const Tensor<T>& at) { return 1 / ((1 - at) * (1 + at)); };
  return detail::with_slope<T>("atanh", detail::Atanh{}, x, slope);
}

DEVSEL_INSTANTIATE_FOR_FLOATS(tan);
DEVSEL_INSTANTIATE_FOR_FLOATS(asin);
DEVSEL_INSTANTIATE_FOR_FLOATS(acos);
DEVSEL_INSTANTIATE_FOR_FLOATS(atan);
DEVSEL_INSTANTIATE_FOR_FLOATS(sinh);
DEVSEL_INSTANTIATE_FOR_FLOATS(cosh);
DEVSEL_INSTANTIATE_FOR_FLOATS(asinh);
DEVSEL_INSTANTIATE_FOR_FLOATS(acosh);
DEVSEL_INSTANTIATE_FOR_FLOATS(atanh);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/special/cuda.cuh>
#endif
