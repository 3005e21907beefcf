#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/backend/common/total.hpp>
#include <devsel/backend/common/window.hpp>
#include <devsel/core/integer_math.hpp>
#include <devsel/ops/pooling/kernel/indices.hpp>

// Each kernel here can compute any one pixel of its result independently. A gradient kernel gathers
// from the windows that cover a pixel, so a GPU needs no atomics. Every operand is contiguous.

namespace devsel::detail {

template <class Kernel>
concept PixelKernel = requires(const Kernel& kernel, Pixel pixel) {
  { kernel.pixels() } -> std::same_as<PlaneStack>;
  kernel.compute(pixel);
};

/// As in PyTorch, it selects a window's first greatest element, or its last NaN if it has any.
template <class Axis, FloatingPoint T>
struct MaxPool {
  T* out;
  /// Each maximum's offset in its plane, or -1 if every tap is padding. May be null.
  std::int64_t* winners;
  const T* in;
  std::int64_t planes;
  Windows<Axis> windows;

  DEVSEL_HOST_DEVICE PlaneStack pixels() const { return output_stack(planes, windows); }

  DEVSEL_HOST_DEVICE void compute(Pixel pixel) const {
    const T* plane = in + (pixel.plane * windows.inputs());
    const std::int64_t width = windows.columns.inputs;
    const AxisRange down = windows.rows.window(pixel.row);
    const AxisRange across = windows.columns.window(pixel.column);
    const bool has_taps = down.size() > 0 && across.size() > 0;

    T best = -math::infinity<T>;
    std::int64_t winner = has_taps ? (down.begin * width) + across.begin : -1;
    for (std::int64_t y = down.begin; y < down.end; y += windows.rows.dilation) {
      for (std::int64_t x = across.begin; x < across.end; x += windows.columns.dilation) {
        const T value = plane[(y * width) + x];
        const bool wins = value > best || math::is_nan(value);
        best = math::select(wins, value, best);
        winner = math::select(wins, (y * width) + x, winner);
      }
    }

    out[pixel.index] = best;
    if (winners != nullptr) winners[pixel.index] = winner;
  }
};

template <class Axis, FloatingPoint T>
struct MaxPoolGradient {
  T* out;
  const T* grad;
  const std::int64_t* winners;
  std::int64_t planes;
  Windows<Axis> windows;

  DEVSEL_HOST_DEVICE PlaneStack pixels() const { return input_stack(planes, windows); }

  DEVSEL_HOST_DEVICE void compute(Pixel pixel) const {
    const std::int64_t own = (pixel.row * windows.columns.inputs) + pixel.column;
    const AxisRange down = windows.rows.outputs_over(pixel.row);
    const AxisRange across = windows.columns.outputs_over(pixel.column);

    T total = 0;
    for (std::int64_t y = down.begin; y < down.end; ++y) {
      const std::int64_t line = (pixel.plane * windows.outputs()) + (y * windows.columns.outputs);
      for (std::int64_t x = across.begin; x < across.end; ++x) {
        if (winners[line + x] == own) total += grad[line + x];
      }
    }
    out[pixel.index] = total;
  }
};

// The axis types for average pooling also give the divisor of each window's sum.

struct SlidingAverage : SlidingAxis {
  bool counts_padding;
  std::int64_t fixed_divisor = 0;  ///< If not 0, it replaces the size of every window.

  static SlidingAverage pointwise(std::int64_t size) {
    return {SlidingAxis::pointwise(size), true};
  }

  DEVSEL_HOST_DEVICE std::int64_t divisor(std::int64_t output) const {
    if (fixed_divisor != 0) return fixed_divisor;
    if (!counts_padding) return window(output).size();
    return smaller(inputs + padding - input_at(output, 0), kernel);
  }
};

struct AdaptiveAverage : AdaptiveAxis {
  static AdaptiveAverage pointwise(std::int64_t size) { return {{size, size}}; }

  DEVSEL_HOST_DEVICE std::int64_t divisor(std::int64_t output) const {
    return window(output).size();
  }
};

template <class Axis>
DEVSEL_HOST_DEVICE double window_area(const Windows<Axis>& windows, std::int64_t row,
                                      std::int64_t column) {
  return static_cast<double>(windows.rows.divisor(row) * windows.columns.divisor(column));
}

template <class Axis, FloatingPoint T>
struct AveragePool {
  T* out;
  const T* in;
  std::int64_t planes;
  Windows<Axis> windows;

  DEVSEL_HOST_DEVICE PlaneStack pixels() const { return output_stack(planes, windows); }

  DEVSEL_HOST_DEVICE void compute(Pixel pixel) const {
    const AxisRange down = windows.rows.window(pixel.row);
    const AxisRange across = windows.columns.window(pixel.column);

    Total<T> total;
    for (std::int64_t y = down.begin; y < down.end; ++y) {
      const T* line = in + (pixel.plane * windows.inputs()) + (y * windows.columns.inputs);
      for (std::int64_t x = across.begin; x < across.end; ++x) total.add(line[x]);
    }
    out[pixel.index] =
        static_cast<T>(total.value() / window_area(windows, pixel.row, pixel.column));
  }
};

template <class Axis, FloatingPoint T>
struct AveragePoolGradient {
  T* out;
  const T* grad;
  std::int64_t planes;
  Windows<Axis> windows;

  DEVSEL_HOST_DEVICE PlaneStack pixels() const { return input_stack(planes, windows); }

  DEVSEL_HOST_DEVICE void compute(Pixel pixel) const {
    const AxisRange down = windows.rows.outputs_over(pixel.row);
    const AxisRange across = windows.columns.outputs_over(pixel.column);

    T total = 0;
    for (std::int64_t y = down.begin; y < down.end; ++y) {
      const T* line = grad + (pixel.plane * windows.outputs()) + (y * windows.columns.outputs);
      for (std::int64_t x = across.begin; x < across.end; ++x) {
        total += line[x] / static_cast<T>(window_area(windows, y, x));
      }
    }
    out[pixel.index] = total;
  }
};

using PoolingKernels = Concat<FunctorOps<MaxPool, SlidingAxis, AdaptiveAxis>,
                              FunctorOps<MaxPoolGradient, SlidingAxis, AdaptiveAxis>,
                              FunctorOps<AveragePool, SlidingAverage, AdaptiveAverage>,
                              FunctorOps<AveragePoolGradient, SlidingAverage, AdaptiveAverage>,
                              TypeList<UntypedOp<VolumeWinners>, TypedOp<MaxUnpool>>>;

}  // namespace devsel::detail
