#pragma once

// With a stride of 1 or 2, neighbouring windows in a row are pooled together with SIMD. With other
// strides, and where windows reach into the left or right padding, they are pooled one at a time.

#include <cstdint>
#include <type_traits>

#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/core/integer_math.hpp>
#include <devsel/ops/pooling/kernel.hpp>

namespace devsel::detail {
namespace cpu {

template <class T>
class MaxPooler {
 public:
  /// Only `planes` are written.
  MaxPooler(const MaxPool<SlidingAxis, T>& kernel, AxisRange planes)
      : kernel_{kernel}, planes_{planes} {
    const SlidingAxis& columns = kernel.windows.columns;
    if (columns.stride > 2 || columns.dilation > 1) return;
    if (kernel.windows.inputs() > math::highest<Offset> / 2) return;
    in_vectors_ = {columns.outputs_inside(0).begin, columns.outputs_inside(columns.kernel - 1).end};
  }

  DEVSEL_ALWAYS_INLINE void run() const {
    const auto& [rows, columns] = kernel_.windows;
    for (std::int64_t plane = planes_.begin; plane < planes_.end; ++plane) {
      for (std::int64_t y = 0; y < rows.outputs; ++y) {
        pool_row({plane, y, 0, ((plane * rows.outputs) + y) * columns.outputs});
      }
    }
  }

 private:
  using Offset = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  static constexpr int lanes = 64 / sizeof(T);

  DEVSEL_ALWAYS_INLINE void pool_row(Pixel next) const {
    const auto& [rows, columns] = kernel_.windows;
    const AxisRange down = rows.window(next.row);

    // A row's last vector reads and writes past the end of the row, so there must be room after it.
    // The following rows overwrite the extra outputs.
    const std::int64_t rows_after = ((kernel_.planes - next.plane) * rows.inputs) - down.end;
    const bool has_room = rows_after * columns.inputs >= std::int64_t{2} * lanes &&
                          next.index + columns.outputs + lanes <= end_of_output();
    const std::int64_t vectors_end = has_room && down.size() > 0 ? in_vectors_.end : 0;

    while (next.column < columns.outputs) {
      std::int64_t done = 1;
      if (next.column < in_vectors_.begin || next.column >= vectors_end) {
        pool_one(next);
      } else {
        columns.stride == 1 ? pool_vector<1>(next, down) : pool_vector<2>(next, down);
        done = smaller(lanes, vectors_end - next.column);
      }
      next.column += done;
      next.index += done;
    }
  }

  DEVSEL_ALWAYS_INLINE std::int64_t end_of_output() const {
    return planes_.end * kernel_.windows.outputs();
  }

  DEVSEL_NOINLINE void pool_one(Pixel pixel) const { kernel_.compute(pixel); }

  template <int Stride>
  DEVSEL_ALWAYS_INLINE void pool_vector(Pixel first, AxisRange down) const {
    const auto& [rows, columns] = kernel_.windows;
    const std::int64_t left = columns.input_at(first.column, 0);
    const T* in = kernel_.in + (first.plane * kernel_.windows.inputs()) + left;

    T best[lanes];
    Offset winners[lanes];
    for (int i = 0; i < lanes; ++i) {
      best[i] = -math::infinity<T>;
      winners[i] = static_cast<Offset>(down.begin * columns.inputs);
    }
    const auto challenge = [&](int i, T value, std::int64_t offset) DEVSEL_INLINE_LAMBDA {
      // Two steps, since GCC vectorises an `||` of comparisons badly.
      winners[i] = math::select(value > best[i], static_cast<Offset>(offset), winners[i]);
      winners[i] = math::select(math::is_nan(value), static_cast<Offset>(offset), winners[i]);
      best[i] = math::select(math::is_nan(value), value, value > best[i] ? value : best[i]);
    };

    // Taps go `Stride` at a time, as a loop that skips elements is vectorised badly too.
    for (std::int64_t y = down.begin; y < down.end; y += rows.dilation) {
      prefetch_ahead(in + (y * columns.inputs), std::int64_t{lanes} * Stride);
      for (std::int64_t tap = 0; tap < columns.kernel; tap += Stride) {
        const std::int64_t offset = (y * columns.inputs) + tap;
        const int with_second = tap + 1 < columns.kernel ? lanes : 0;
        for (int i = 0; i < lanes; ++i) {
          challenge(i, in[offset + (std::int64_t{i} * Stride)], offset);
          if constexpr (Stride == 2) {
            const T second = in[offset + (std::int64_t{i} * Stride) + 1];
            challenge(i, math::select(i < with_second, second, -math::infinity<T>), offset + 1);
          }
        }
      }
    }

    T* out = kernel_.out + first.index;
    prefetch_ahead(out, lanes);
    for (int i = 0; i < lanes; ++i) out[i] = best[i];
    if (kernel_.winners == nullptr) return;

    std::int64_t* places = kernel_.winners + first.index;
    prefetch_ahead(places, lanes);
    for (int i = 0; i < lanes; ++i) places[i] = left + (winners[i] + (i * Stride));
  }

  MaxPool<SlidingAxis, T> kernel_;
  AxisRange planes_;
  AxisRange in_vectors_{0, 0};  ///< The columns of the output that can be pooled as vectors.
};

}  // namespace cpu

template <class T>
void run_on_cpu(const MaxPool<SlidingAxis, T>& kernel) {
  const std::int64_t grain = cpu::grain_for(kernel.windows.inputs() + kernel.windows.outputs());
  cpu::parallel_for(kernel.planes, grain, [&](std::int64_t begin, std::int64_t end) {
    cpu::vectorized([pooler = cpu::MaxPooler<T>{kernel, {begin, end}}] { pooler.run(); });
  });
}

}  // namespace devsel::detail
