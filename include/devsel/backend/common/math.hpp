#pragma once

// Maths functions that functors can call on both devices, without the compile time of <cmath>.

#include <cmath>
#include <limits>
#include <type_traits>

#include <devsel/backend/common/host_math.hpp>
#include <devsel/backend/common/host_sqrt.hpp>
#include <devsel/core/config.hpp>
#include <devsel/core/half.hpp>

#ifdef __CUDA_ARCH__
#define DEVSEL_LIBM(name) ::name
#define DEVSEL_OWN_ON_HOST(name) ::name
#else
#define DEVSEL_LIBM(name) __builtin_##name
#define DEVSEL_OWN_ON_HOST(name) host::name
#endif

namespace devsel::detail::math {

// Device code may read a constant, but may not call std::numeric_limits.
template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <class T>
inline constexpr T quiet_nan = std::numeric_limits<T>::quiet_NaN();
template <class T>
inline constexpr T least_normal = std::numeric_limits<T>::min();

/// The least and the greatest finite values.
template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr T highest = std::numeric_limits<T>::max();

/// `?:` with both sides evaluated first, so that a loop has no conditional load and can vectorise.
template <class T>
DEVSEL_HOST_DEVICE T select(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

/// The nearest value in [low, high], or NaN for NaN.
template <class T>
DEVSEL_HOST_DEVICE T limited(T x, T low, T high) {
  return select(x < low, low, select(x > high, high, x));
}

/// x * gate, for a gate that falls faster than x grows: so infinity times 0 is 0.
template <class T>
DEVSEL_HOST_DEVICE T gated(T x, T gate) {
#ifndef __CUDA_ARCH__
  // GCC would merge a condition with those that computed the gate, which slows gelu by half.
  if constexpr (std::is_same_v<T, float>)
    return float_bits::value(float_bits::choose(gate == 0, 0, float_bits::of(x * gate)));
#endif
  return select(gate == 0, T{0}, x * gate);
}

/// False for every integer.
template <class T>
DEVSEL_HOST_DEVICE bool is_nan([[maybe_unused]] T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return x != x;  // NOLINT(misc-redundant-expression)
  } else {
    return false;
  }
}

/// Unlike std::isfinite, it is not compiled away by the user's -ffast-math.
template <class T>
DEVSEL_HOST_DEVICE bool is_finite(T x) {
  return x >= lowest<T> && x <= highest<T>;
}

DEVSEL_HOST_DEVICE float exp(float x) { return DEVSEL_OWN_ON_HOST(exp)(x); }
DEVSEL_HOST_DEVICE double exp(double x) { return DEVSEL_LIBM(exp)(x); }

DEVSEL_HOST_DEVICE float log(float x) { return DEVSEL_OWN_ON_HOST(log)(x); }
DEVSEL_HOST_DEVICE double log(double x) { return DEVSEL_LIBM(log)(x); }

DEVSEL_HOST_DEVICE float tanh(float x) { return DEVSEL_OWN_ON_HOST(tanh)(x); }
DEVSEL_HOST_DEVICE double tanh(double x) { return DEVSEL_LIBM(tanh)(x); }

DEVSEL_HOST_DEVICE float erf(float x) { return DEVSEL_OWN_ON_HOST(erf)(x); }
DEVSEL_HOST_DEVICE double erf(double x) { return DEVSEL_LIBM(erf)(x); }

template <class T>
DEVSEL_HOST_DEVICE T normal_cdf(T x) {
#ifndef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return host::normal_cdf(x);
#endif
  constexpr auto root_half = static_cast<T>(0.7071067811865476);
  return (1 + erf(x * root_half)) / 2;
}

/// 1 / (1 + exp(-x)).
template <class T>
DEVSEL_HOST_DEVICE T logistic(T x) {
#ifndef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return host::logistic(x);
#endif
  return 1 / (1 + exp(-x));
}

/// A faster exp, for NaN or an x whose result is a normal number.
template <class T>
DEVSEL_HOST_DEVICE T exp_unchecked(T x) {
#ifndef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return host::exp_unchecked(x);
#endif
  return exp(x);
}

/// For float on the host it vectorises, and is within 3 ulp.
template <class T>
DEVSEL_HOST_DEVICE T expm1(T x) {
  if constexpr (std::is_same_v<T, double>) {
    return DEVSEL_LIBM(expm1)(x);
  } else {
#ifdef __CUDA_ARCH__
    return ::expm1f(x);
#else
    const float series = x * host::polynomial(x, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120,
                                              1.0F / 720, 1.0F / 5040, 1.0F / 40320);
    return select(x > -0.5F && x < 0.5F, series, exp(x) - 1);
#endif
  }
}

/// log(1 + exp(x)), which neither overflows nor loses a small result. It vectorises for float.
template <class T>
DEVSEL_HOST_DEVICE T log1p_exp(T x) {
  const T small = exp(select(x > 0, -x, x));
  const T total = 1 + small;
  const T rounded_away = small - (total - 1);
  return select(x > 0, x, T{0}) + (log(total) + (rounded_away / total));
}

DEVSEL_HOST_DEVICE float sqrt(float x) { return DEVSEL_OWN_ON_HOST(sqrt)(x); }
DEVSEL_HOST_DEVICE double sqrt(double x) { return DEVSEL_OWN_ON_HOST(sqrt)(x); }

DEVSEL_HOST_DEVICE float log1p(float x) { return DEVSEL_LIBM(log1pf)(x); }
DEVSEL_HOST_DEVICE double log1p(double x) { return DEVSEL_LIBM(log1p)(x); }

DEVSEL_HOST_DEVICE float sin(float x) { return DEVSEL_LIBM(sinf)(x); }
DEVSEL_HOST_DEVICE double sin(double x) { return DEVSEL_LIBM(sin)(x); }

DEVSEL_HOST_DEVICE float cos(float x) { return DEVSEL_LIBM(cosf)(x); }
DEVSEL_HOST_DEVICE double cos(double x) { return DEVSEL_LIBM(cos)(x); }

DEVSEL_HOST_DEVICE float asin(float x) { return DEVSEL_LIBM(asinf)(x); }
DEVSEL_HOST_DEVICE double asin(double x) { return DEVSEL_LIBM(asin)(x); }

DEVSEL_HOST_DEVICE float acos(float x) { return DEVSEL_LIBM(acosf)(x); }
DEVSEL_HOST_DEVICE double acos(double x) { return DEVSEL_LIBM(acos)(x); }

DEVSEL_HOST_DEVICE float atan(float x) { return DEVSEL_LIBM(atanf)(x); }
DEVSEL_HOST_DEVICE double atan(double x) { return DEVSEL_LIBM(atan)(x); }

DEVSEL_HOST_DEVICE float sinh(float x) { return DEVSEL_LIBM(sinhf)(x); }
DEVSEL_HOST_DEVICE double sinh(double x) { return DEVSEL_LIBM(sinh)(x); }

DEVSEL_HOST_DEVICE float cosh(float x) { return DEVSEL_LIBM(coshf)(x); }
DEVSEL_HOST_DEVICE double cosh(double x) { return DEVSEL_LIBM(cosh)(x); }

DEVSEL_HOST_DEVICE float asinh(float x) { return DEVSEL_LIBM(asinhf)(x); }
DEVSEL_HOST_DEVICE double asinh(double x) { return DEVSEL_LIBM(asinh)(x); }

DEVSEL_HOST_DEVICE float acosh(float x) { return DEVSEL_LIBM(acoshf)(x); }
DEVSEL_HOST_DEVICE double acosh(double x) { return DEVSEL_LIBM(acosh)(x); }

DEVSEL_HOST_DEVICE float atanh(float x) { return DEVSEL_LIBM(atanhf)(x); }
DEVSEL_HOST_DEVICE double atanh(double x) { return DEVSEL_LIBM(atanh)(x); }

DEVSEL_HOST_DEVICE float exp2(float x) { return DEVSEL_LIBM(exp2f)(x); }
DEVSEL_HOST_DEVICE double exp2(double x) { return DEVSEL_LIBM(exp2)(x); }

DEVSEL_HOST_DEVICE float log2(float x) { return DEVSEL_LIBM(log2f)(x); }
DEVSEL_HOST_DEVICE double log2(double x) { return DEVSEL_LIBM(log2)(x); }

DEVSEL_HOST_DEVICE float log10(float x) { return DEVSEL_LIBM(log10f)(x); }
DEVSEL_HOST_DEVICE double log10(double x) { return DEVSEL_LIBM(log10)(x); }

DEVSEL_HOST_DEVICE float erfc(float x) { return DEVSEL_LIBM(erfcf)(x); }
DEVSEL_HOST_DEVICE double erfc(double x) { return DEVSEL_LIBM(erfc)(x); }

DEVSEL_HOST_DEVICE float atan2(float y, float x) { return DEVSEL_LIBM(atan2f)(y, x); }
DEVSEL_HOST_DEVICE double atan2(double y, double x) { return DEVSEL_LIBM(atan2)(y, x); }

DEVSEL_HOST_DEVICE float hypot(float x, float y) { return DEVSEL_LIBM(hypotf)(x, y); }
DEVSEL_HOST_DEVICE double hypot(double x, double y) { return DEVSEL_LIBM(hypot)(x, y); }

DEVSEL_HOST_DEVICE float pow(float x, float y) { return DEVSEL_LIBM(powf)(x, y); }
DEVSEL_HOST_DEVICE double pow(double x, double y) { return DEVSEL_LIBM(pow)(x, y); }

DEVSEL_HOST_DEVICE float fmod(float x, float y) { return DEVSEL_LIBM(fmodf)(x, y); }
DEVSEL_HOST_DEVICE double fmod(double x, double y) { return DEVSEL_LIBM(fmod)(x, y); }

DEVSEL_HOST_DEVICE float abs(float x) { return DEVSEL_LIBM(fabsf)(x); }
DEVSEL_HOST_DEVICE double abs(double x) { return DEVSEL_LIBM(fabs)(x); }

DEVSEL_HOST_DEVICE float floor(float x) { return DEVSEL_LIBM(floorf)(x); }
DEVSEL_HOST_DEVICE double floor(double x) { return DEVSEL_LIBM(floor)(x); }

DEVSEL_HOST_DEVICE float ceil(float x) { return DEVSEL_LIBM(ceilf)(x); }
DEVSEL_HOST_DEVICE double ceil(double x) { return DEVSEL_LIBM(ceil)(x); }

DEVSEL_HOST_DEVICE float trunc(float x) { return DEVSEL_LIBM(truncf)(x); }
DEVSEL_HOST_DEVICE double trunc(double x) { return DEVSEL_LIBM(trunc)(x); }

// rint differs only in raising the inexact flag, and it is the one that GCC vectorises.
DEVSEL_HOST_DEVICE float nearbyint(float x) { return DEVSEL_LIBM(rintf)(x); }
DEVSEL_HOST_DEVICE double nearbyint(double x) { return DEVSEL_LIBM(rint)(x); }

}  // namespace devsel::detail::math

#undef DEVSEL_LIBM
#undef DEVSEL_OWN_ON_HOST
