#pragma once

// The step that softmax, cross-entropy and attention share.

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/core/config.hpp>

namespace devsel::detail::cpu {

/// exp(x) for x <= 0 or NaN. Float results that would be subnormal, and so slow down later
/// arithmetic, become 0.
template <class T>
DEVSEL_ALWAYS_INLINE T exp_non_positive(T x) {
  if constexpr (std::same_as<T, float>) {
    const bool vanishes = x < -87;
    return math::select(vanishes, 0.0F, math::host::exp_unchecked(vanishes ? 0 : x));
  } else {
    return math::exp(x);
  }
}

/// Sets out[i] = exp(in[i] - peak), where `out` may be `in`. Subtracting the row's maximum keeps
/// exp from overflowing, and a NaN propagates to the whole row through the sum of the results.
template <class T>
DEVSEL_ALWAYS_INLINE void exponentiate(T* out, const T* in, std::int64_t count, T peak) {
  DEVSEL_VECTOR_LOOP
  for (std::int64_t i = 0; i < count; ++i) out[i] = exp_non_positive(in[i] - peak);
}

}  // namespace devsel::detail::cpu
