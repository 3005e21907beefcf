#pragma once

// How a convolution's batch is shared among threads. Each takes one image at a time, so that what
// it prepares is still in cache when it is used.

#include <cstdint>

#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/convolution/kernel.hpp>

namespace devsel::detail::cpu {

/// How many multiply-adds take as long as one element of an elementwise op.
inline constexpr std::int64_t products_per_element = 8;

template <class T>
T bias_at(const T* bias, std::int64_t channel) {
  return bias == nullptr ? T{0} : bias[channel];
}

/// Divides `count` parts of a batch among the threads. If the parts are few and large, they run one
/// after another instead, so that each matrix product can use all the threads.
template <class Body>
void parallel_over_batch(const ConvolutionPlan& plan, std::int64_t count, Body body) {
  const std::int64_t work = plan.weight_size() * plan.windows.outputs() / products_per_element;
  const int threads = get_num_threads();
  const bool is_few_and_large = count < threads && work > threads * elements_per_thread;
  parallel_for(count, is_few_and_large ? count : grain_for(work * (plan.batch / count)), body);
}

/// Sets `total`, of `size` elements, to a sum over the batch. `sum_part(out, images)` sets `out` to
/// the sum over a range of images. The ranges depend only on the sizes, so the result does not
/// depend on the number of threads.
template <class T, class SumPart>
void sum_over_batch(const ConvolutionPlan& plan, T* total, std::int64_t size, SumPart sum_part) {
  constexpr std::int64_t most_parts = 16;
  constexpr std::int64_t max_partial_elements = 1 << 21;
  const std::int64_t parts =
      smaller(smaller(plan.batch, most_parts), 1 + (max_partial_elements / size));
  const Scratch<T> later_parts{(parts - 1) * size};

  parallel_over_batch(plan, parts, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t part = begin; part < end; ++part) {
      sum_part(part == 0 ? total : later_parts.data() + ((part - 1) * size),
               AxisRange{part * plan.batch / parts, (part + 1) * plan.batch / parts});
    }
  });
  for (std::int64_t part = 1; part < parts; ++part) {
    add_elements(total, total, later_parts.data() + ((part - 1) * size), size);
  }
}

}  // namespace devsel::detail::cpu
