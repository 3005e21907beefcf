#pragma once

// The hardware's correctly rounded square root, in a form that vectorises. Compilers keep the usual
// one scalar so that a negative argument can set errno, and no function attribute turns that off.

#include <devsel/core/config.hpp>

namespace devsel::detail::math::host {

#if !defined(__clang__)

#ifdef __CUDACC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1835  // nvcc ignores the attribute, but does pass it on to GCC.
#endif

// GCC infers a call's side effects from the pointer's type, so calling through these omits errno.
using PureFloatFunction __attribute__((const)) = float (*)(float);
using PureDoubleFunction __attribute__((const)) = double (*)(double);

#ifdef __CUDACC__
#pragma nv_diagnostic pop
#endif

DEVSEL_ALWAYS_INLINE float sqrt(float x) {
  return reinterpret_cast<PureFloatFunction>(&__builtin_sqrtf)(x);
}

DEVSEL_ALWAYS_INLINE double sqrt(double x) {
  return reinterpret_cast<PureDoubleFunction>(&__builtin_sqrt)(x);
}

#elif __has_builtin(__builtin_elementwise_sqrt) && !defined(__CUDACC__)

DEVSEL_ALWAYS_INLINE float sqrt(float x) { return __builtin_elementwise_sqrt(x); }
DEVSEL_ALWAYS_INLINE double sqrt(double x) { return __builtin_elementwise_sqrt(x); }

#else  // Clang before 18 has no square root that leaves errno alone.

DEVSEL_ALWAYS_INLINE float sqrt(float x) { return __builtin_sqrtf(x); }
DEVSEL_ALWAYS_INLINE double sqrt(double x) { return __builtin_sqrt(x); }

#endif

}  // namespace devsel::detail::math::host
