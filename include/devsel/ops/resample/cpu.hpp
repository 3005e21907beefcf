#pragma once

#include <cstdint>

#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/resample/kernel.hpp>

// Resampling works on several lines at once, which share the loads of each tap. The baseline's
// vectors keep up with memory, so wider instruction sets are not worth compiling.

namespace devsel::detail {
namespace cpu {

/// One output of `Count` lines that are `in_step` and `out_step` apart. An Item is an element, or a
/// vector of those of adjacent lines.
template <class Item, int Count, class T>
DEVSEL_ALWAYS_INLINE void resample_lines(const Resample<T>& kernel, std::int64_t output, T* out,
                                         std::int64_t out_step, const T* in, std::int64_t in_step) {
  Item totals[Count] = {};
  for (std::int64_t tap = kernel.starts[output]; tap < kernel.starts[output + 1]; ++tap) {
    const T* source = in + (kernel.sources[tap] * kernel.grid.columns);
    const T weight = kernel.weights[tap];
    DEVSEL_UNROLL
    for (int i = 0; i < Count; ++i) {
      Item item;
      __builtin_memcpy(&item, source + (i * in_step), sizeof(Item));
      totals[i] += item * weight;
    }
  }

  DEVSEL_UNROLL
  for (int i = 0; i < Count; ++i) {
    const Item total = totals[i];
    __builtin_memcpy(out + (i * out_step), &total, sizeof(Item));
  }
}

/// For an axis that is not the last. It writes the grid's rows from `begin` up to `end`.
template <class T>
void resample_rows(const Resample<T> kernel, std::int64_t begin, std::int64_t end) {
  using Vector = typename Simd<T, 16>::Vector;
  constexpr std::int64_t lanes = Simd<T, 16>::lanes;
  constexpr int vectors = 8;
  const std::int64_t width = kernel.grid.columns;

  for (std::int64_t row = begin; row < end; ++row) {
    const std::int64_t output = row % kernel.outputs;
    const T* in = kernel.in + (row / kernel.outputs * kernel.inputs * width);
    T* out = kernel.out + (row * width);

    std::int64_t c = 0;
    for (; c + (vectors * lanes) <= width; c += vectors * lanes) {
      resample_lines<Vector, vectors>(kernel, output, out + c, lanes, in + c, lanes);
    }
    for (; c + lanes <= width; c += lanes) {
      resample_lines<Vector, 1>(kernel, output, out + c, 0, in + c, 0);
    }
    for (; c < width; ++c) resample_lines<T, 1>(kernel, output, out + c, 0, in + c, 0);
  }
}

/// For the last axis. It writes the lines from `begin` up to `end`.
template <class T>
void resample_last_axis(Resample<T> kernel, std::int64_t begin, std::int64_t end) {
  constexpr int lines = 4;
  kernel.grid.columns = 1;  // As it was, but now the compiler knows.

  for (std::int64_t line = begin; line < end;) {
    const T* in = kernel.in + (line * kernel.inputs);
    T* out = kernel.out + (line * kernel.outputs);
    if (line + lines <= end) {
      for (std::int64_t i = 0; i < kernel.outputs; ++i) {
        resample_lines<T, lines>(kernel, i, out + i, kernel.outputs, in, kernel.inputs);
      }
      line += lines;
    } else {
      for (std::int64_t i = 0; i < kernel.outputs; ++i) {
        resample_lines<T, 1>(kernel, i, out + i, 0, in, 0);
      }
      ++line;
    }
  }
}

}  // namespace cpu

template <class T>
void run_on_cpu(const Resample<T>& kernel) {
  const bool is_last_axis = kernel.grid.columns == 1;
  const std::int64_t length = is_last_axis ? kernel.outputs : kernel.grid.columns;
  const auto run = is_last_axis ? cpu::resample_last_axis<T> : cpu::resample_rows<T>;

  cpu::parallel_for(kernel.grid.rows * kernel.grid.columns / length,
                    cpu::grain_for(length * kernel.grid.cost),
                    [&](std::int64_t begin, std::int64_t end) { run(kernel, begin, end); });
}

}  // namespace devsel::detail
