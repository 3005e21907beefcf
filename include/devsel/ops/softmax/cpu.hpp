#pragma once

#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/cpu/loops/exponentials.hpp>
#include <devsel/backend/cpu/loops/fold.hpp>
#include <devsel/backend/cpu/simd/bypass.hpp>
#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/softmax/kernel.hpp>

namespace devsel::detail {
namespace cpu {

template <class T>
DEVSEL_ALWAYS_INLINE void softmax_rows(const Softmax<T>& softmax, std::int64_t begin,
                                       std::int64_t end, bool bypasses) {
  alignas(cache_line_bytes) T buffer[level1_cache_bytes / sizeof(T)];
  const std::int64_t length = softmax.length;

  for (std::int64_t row = begin; row < end; ++row) {
    const T* in = softmax.in + (row * length);
    T* out = softmax.out + (row * length);
    T* powers = bypasses ? buffer : out;

    const T peak = max_of(in, length);

    // This is the slow pass, so the next row is fetched during it.
    constexpr std::int64_t chunk = 128;
    const T* next = row + 1 < end ? in + length : in;
    for (std::int64_t first = 0; first < length; first += chunk) {
      const std::int64_t count = smaller(chunk, length - first);
      prefetch(next + first, count);
      exponentiate(powers + first, in + first, count, peak);
    }

    const auto total = static_cast<T>(sum_of(powers, length));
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

template <class T>
DEVSEL_ALWAYS_INLINE void softmax_gradient_row(const SoftmaxGradient<T>& softmax,
                                               std::int64_t row) {
  const std::int64_t length = softmax.length;
  const T* grad = softmax.grad + (row * length);
  const T* y = softmax.result + (row * length);
  T* out = softmax.out + (row * length);

  if (softmax.logarithm) {
    const auto sum = static_cast<T>(sum_of(grad, length));
    exponentiate(out, y, length, T{0});
    write_run(out, length, false, [=](std::int64_t i) { return grad[i] - (out[i] * sum); });
  } else {
    write_run(out, length, false, [=](std::int64_t i) { return grad[i] * y[i]; });
    const auto sum = static_cast<T>(sum_of(out, length));
    write_run(out, length, false, [=](std::int64_t i) { return y[i] * (grad[i] - sum); });
  }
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

template <class T>
void run_on_cpu(const SoftmaxGradient<T>& softmax) {
  cpu::parallel_for(softmax.rows, cpu::grain_for(softmax.length),
                    [&](std::int64_t begin, std::int64_t end) {
                      cpu::vectorized([=] {
                        for (std::int64_t row = begin; row < end; ++row)
                          cpu::softmax_gradient_row(softmax, row);
                      });
                    });
}

}  // namespace devsel::detail
