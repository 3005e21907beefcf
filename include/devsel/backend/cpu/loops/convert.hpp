#pragma once

// Contiguous runs of a narrow type, to and from the type that it computes in.

#include <cstdint>

#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/core/dtype.hpp>

namespace devsel::detail::cpu {

template <class To, class From>
DEVSEL_ALWAYS_INLINE void convert_each(void* out, const void* in, std::int64_t count) {
  DEVSEL_VECTOR_LOOP
  for (std::int64_t i = 0; i < count; ++i) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number.
    static_cast<To*>(out)[i] = static_cast<To>(static_cast<const From*>(in)[i]);
  }
}

DEVSEL_NOINLINE inline void widen_run(DType narrow, void* out, const void* in, std::int64_t count) {
  vectorized([=] {
    if (narrow == DType::bfloat16) return convert_each<float, BFloat16>(out, in, count);
    if (narrow == DType::float16) return convert_each<float, Half>(out, in, count);
    convert_each<std::int32_t, std::int8_t>(out, in, count);
  });
}

DEVSEL_NOINLINE inline void narrow_run(DType narrow, void* out, const void* in,
                                       std::int64_t count) {
  vectorized([=] {
    if (narrow == DType::bfloat16) return convert_each<BFloat16, float>(out, in, count);
    if (narrow == DType::float16) return convert_each<Half, float>(out, in, count);
    convert_each<std::int8_t, std::int32_t>(out, in, count);
  });
}

}  // namespace devsel::detail::cpu
