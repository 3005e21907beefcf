#pragma once

// How a convolution's batch is shared among threads. Each takes one image at a time, so that what
// it prepares is still in cache when it is used.

#include <cstdint>

#include <devsel/cpu/grain.hpp>
#include <devsel/cpu/parallel.hpp>
#include <devsel/cpu/scratch.hpp>
#include <devsel/cpu/simd.hpp>
#include <devsel/kernels/convolution.hpp>

namespace devsel::detail::cpu {

/// The multiply-adds that take as long as one step of an elementwise op.
inline constexpr std::int64_t products_per_element = 8;

/// Shares out `count` parts of a batch. If they are few and large, they run in turn instead, which
/// leaves the threads free to share each product.
template <class Body>
void share_batch(const ConvolutionPlan& plan, std::int64_t count, Body body) {
  const std::int64_t work = plan.weight_size() * plan.windows.outputs() / products_per_element;
  const int threads = get_num_threads();
  const bool is_few_and_large = count < threads && work > threads * elements_per_thread;
  parallel_for(count, is_few_and_large ? count : grain_for(work * (plan.batch / count)), body);
}

/// Sets `total`, of `size` elements, to a sum over the batch. `sum_part(out, images)` sets `out` to
/// the sum over some. The parts depend on the sizes alone, so the thread count cannot change it.
template <class T, class SumPart>
void sum_over_batch(const ConvolutionPlan& plan, T* total, std::int64_t size, SumPart sum_part) {
  constexpr std::int64_t most_parts = 16;
  constexpr std::int64_t room_for_parts = 1 << 21;
  const std::int64_t parts = smaller(smaller(plan.batch, most_parts), 1 + (room_for_parts / size));
  const Scratch<T> later_parts{(parts - 1) * size};

  share_batch(plan, parts, [&](std::int64_t begin, std::int64_t end) {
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
