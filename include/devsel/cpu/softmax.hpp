#pragma once

#include <cstdint>

#include <devsel/cpu/fold.hpp>
#include <devsel/cpu/rows.hpp>
#include <devsel/cpu/vectorized.hpp>
#include <devsel/kernels/math.hpp>
#include <devsel/kernels/softmax.hpp>

namespace devsel::detail {
namespace cpu {

template <class T>
DEVSEL_ALWAYS_INLINE void softmax_row(T* out, const T* in, std::int64_t length, bool logarithm) {
  // Subtracting the peak keeps exp from overflowing. A NaN reaches the whole row through the sum.
  const T peak = fold(
      length, -math::infinity<T>, [=](std::int64_t i) { return in[i]; },
      [](T a, T b) { return math::select(b > a, b, a); });

  DEVSEL_VECTOR_LOOP
  for (std::int64_t i = 0; i < length; ++i) out[i] = math::exp(in[i] - peak);
  const auto total = static_cast<T>(sum_of(length, [=](std::int64_t i) { return out[i]; }));

  if (logarithm) {
    const T log_total = math::log(total);
    DEVSEL_VECTOR_LOOP
    for (std::int64_t i = 0; i < length; ++i) out[i] = in[i] - peak - log_total;
  } else {
    const T scale = 1 / total;
    for (std::int64_t i = 0; i < length; ++i) out[i] *= scale;
  }
}

}  // namespace cpu

template <class T>
void run_on_cpu(const Softmax<T>& softmax) {
  const std::int64_t length = softmax.length;
  cpu::parallel_for(softmax.rows, cpu::grain_for(length),
                    [&](std::int64_t begin, std::int64_t end) {
                      cpu::vectorized([=] {
                        for (std::int64_t row = begin; row < end; ++row) {
                          cpu::softmax_row(softmax.out + (row * length),
                                           softmax.in + (row * length), length, softmax.logarithm);
                        }
                      });
                    });
}

}  // namespace devsel::detail
