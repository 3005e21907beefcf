#pragma once

// The step that softmax, cross-entropy and attention share.

#include <concepts>
#include <cstdint>

#include <devsel/core/config.hpp>
#include <devsel/cpu/vectorized.hpp>
#include <devsel/kernels/math.hpp>

namespace devsel::detail::cpu {

/// exp(x) for x up to 0, and NaN. A subnormal share, which could only slow what follows, is 0.
template <class T>
DEVSEL_ALWAYS_INLINE T exp_below_peak(T x) {
  if constexpr (std::same_as<T, float>) {
    const bool vanishes = x < -87;
    return math::select(vanishes, 0.0F, math::host::exp_of_moderate(vanishes ? 0 : x));
  } else {
    return math::exp(x);
  }
}

/// Sets out[i] = exp(in[i] - peak), where `out` may be `in`. Subtracting the peak keeps exp from
/// overflowing, and a NaN reaches the whole row through the sum of these.
template <class T>
DEVSEL_ALWAYS_INLINE void exponentiate(T* out, const T* in, std::int64_t count, T peak) {
  DEVSEL_VECTOR_LOOP
  for (std::int64_t i = 0; i < count; ++i) out[i] = exp_below_peak(in[i] - peak);
}

}  // namespace devsel::detail::cpu
