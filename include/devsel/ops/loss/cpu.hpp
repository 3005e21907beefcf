#pragma once

#include <cstdint>

#include <devsel/backend/cpu/loops/exponentials.hpp>
#include <devsel/backend/cpu/loops/fold.hpp>
#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/loss/kernel.hpp>

namespace devsel::detail {
namespace cpu {

/// The sum of exp(logit - peak), where `peak` is the greatest logit. The terms go through a buffer,
/// since exp is not vectorised inside a reduction loop.
template <class T>
DEVSEL_ALWAYS_INLINE double sum_of_exponentials(const T* logits, std::int64_t count, T peak) {
  constexpr std::int64_t capacity = 256;
  T terms[capacity];
  double total = 0;

  for (std::int64_t first = 0; first < count; first += capacity) {
    const std::int64_t length = smaller(capacity, count - first);
    exponentiate(terms, logits + first, length, peak);
    total += sum_of(terms, length);
  }
  return total;
}

template <class T>
DEVSEL_ALWAYS_INLINE void run_row(const CrossEntropy<T>& loss, std::int64_t row) {
  const std::int64_t classes = loss.in.classes;
  const T* logits = loss.in.logits + (row * classes);
  const T peak = max_of(logits, classes);
  loss.finish_row(row, peak, sum_of_exponentials(logits, classes, peak));
}

template <class T>
DEVSEL_ALWAYS_INLINE void run_row(const CrossEntropyGradient<T>& gradient, std::int64_t row) {
  const std::int64_t classes = gradient.in.classes;
  T* out = gradient.out + (row * classes);
  if (!gradient.in.is_counted(row)) {
    for (std::int64_t i = 0; i < classes; ++i) out[i] = 0;
    return;
  }

  const T grad = gradient.grad[row * gradient.grad_stride];
  DEVSEL_VECTOR_LOOP
  for (std::int64_t i = 0; i < classes; ++i) out[i] = gradient.probability(row, i) * grad;

  const std::int64_t label = gradient.in.labels[row];
  out[label] = (gradient.probability(row, label) - 1) * grad;
}

template <class Kernel>
void run_labelled_rows(const Kernel& kernel) {
  const std::int64_t grain = grain_for(kernel.in.classes);
  parallel_for(kernel.in.rows, grain, [&](std::int64_t begin, std::int64_t end) {
    vectorized([=] {
      for (std::int64_t row = begin; row < end; ++row) run_row(kernel, row);
    });
  });
}

}  // namespace cpu

template <class T>
void run_on_cpu(const CrossEntropy<T>& loss) {
  cpu::run_labelled_rows(loss);
}

template <class T>
void run_on_cpu(const CrossEntropyGradient<T>& gradient) {
  cpu::run_labelled_rows(gradient);
}

}  // namespace devsel::detail
