#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/cpu/bypass.hpp>
#include <devsel/cpu/cache.hpp>
#include <devsel/cpu/fold.hpp>
#include <devsel/cpu/grain.hpp>
#include <devsel/cpu/parallel.hpp>
#include <devsel/cpu/vectorized.hpp>
#include <devsel/kernels/math.hpp>
#include <devsel/kernels/softmax.hpp>

namespace devsel::detail {
namespace cpu {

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

/// Sets out[i] = exp(in[i] - peak), and returns their sum. Subtracting the peak keeps exp from
/// overflowing, and a NaN reaches the whole row through the sum. This is the slow pass, so `next`,
/// a row of the same length, is fetched during it.
template <class T>
DEVSEL_ALWAYS_INLINE T exponentiate(T* out, const T* in, std::int64_t length, T peak,
                                    const T* next) {
  constexpr std::int64_t chunk = 128;
  for (std::int64_t first = 0; first < length; first += chunk) {
    const std::int64_t end = smaller(first + chunk, length);
    prefetch(next + first, end - first);
    DEVSEL_VECTOR_LOOP
    for (std::int64_t i = first; i < end; ++i) out[i] = exp_below_peak(in[i] - peak);
  }
  return static_cast<T>(sum_of(length, [=](std::int64_t i) { return out[i]; }));
}

template <class T>
DEVSEL_ALWAYS_INLINE void softmax_rows(const Softmax<T>& softmax, std::int64_t begin,
                                       std::int64_t end, bool bypasses) {
  alignas(cache_line_bytes) T buffer[level1_cache_bytes / sizeof(T)];
  const std::int64_t length = softmax.length;

  for (std::int64_t row = begin; row < end; ++row) {
    const T* in = softmax.in + (row * length);
    T* out = softmax.out + (row * length);
    T* powers = bypasses ? buffer : out;

    const T peak = peak_of(in, length);
    const T total = exponentiate(powers, in, length, peak, row + 1 < end ? in + length : in);
    if (softmax.logarithm) {
      const T log_total = math::log(total);
      write_run(out, length, bypasses, [=](std::int64_t i) { return in[i] - peak - log_total; });
    } else {
      const T scale = 1 / total;
      write_run(out, length, bypasses, [=](std::int64_t i) { return powers[i] * scale; });
    }
  }
  if (bypasses) finish_bypass();
}

}  // namespace cpu

template <class T>
void run_on_cpu(const Softmax<T>& softmax) {
  const std::int64_t row_bytes = softmax.length * std::int64_t{sizeof(T)};
  const bool bypasses =
      row_bytes <= cpu::level1_cache_bytes && cpu::bypasses_cache(softmax.rows * row_bytes);

  cpu::parallel_for(softmax.rows, cpu::grain_for(softmax.length),
                    [&](std::int64_t begin, std::int64_t end) {
                      cpu::vectorized([=] { cpu::softmax_rows(softmax, begin, end, bypasses); });
                    });
}

}  // namespace devsel::detail
