#pragma once

#include <cstdint>

#include <devsel/core/config.hpp>
#include <devsel/core/integer_math.hpp>

// Where the windows of a convolution or a pooling lie along one axis of an image.

namespace devsel::detail {

/// The positions in [begin, end).
struct AxisRange {
  std::int64_t begin;
  std::int64_t end;

  DEVSEL_HOST_DEVICE std::int64_t size() const { return end - begin; }
};

/// One window for each output, `stride` apart. Each reads `kernel` inputs (its taps), `dilation`
/// apart.
struct SlidingAxis {
  std::int64_t inputs;
  std::int64_t outputs;
  std::int64_t kernel;
  std::int64_t stride;
  std::int64_t padding;  ///< Before the first input. At the end, it is whatever `outputs` needs.
  std::int64_t dilation;

  /// Windows of one element each, which leave the axis as it is.
  static SlidingAxis pointwise(std::int64_t size) { return {size, size, 1, 1, 0, 1}; }

  /// A window's length, from its first tap to its last, inclusive.
  DEVSEL_HOST_DEVICE std::int64_t reach() const { return (dilation * (kernel - 1)) + 1; }

  /// The position that a tap reads, which may lie in the padding.
  DEVSEL_HOST_DEVICE std::int64_t input_at(std::int64_t output, std::int64_t tap) const {
    return (output * stride) + (tap * dilation) - padding;
  }

  DEVSEL_HOST_DEVICE bool contains(std::int64_t input) const {
    return input >= 0 && input < inputs;
  }

  /// An output's window, without the part in the padding. `begin` is the position of a tap.
  DEVSEL_HOST_DEVICE AxisRange window(std::int64_t output) const {
    const std::int64_t first = input_at(output, 0);
    const std::int64_t skipped = first < 0 ? divide_up(-first, dilation) : 0;
    return {first + (skipped * dilation), smaller(first + reach(), inputs)};
  }

  /// The outputs whose windows span `input`. With dilation, it may fall between their taps.
  DEVSEL_HOST_DEVICE AxisRange outputs_over(std::int64_t input) const {
    return outputs_starting(input - reach() + 1, input + 1);
  }

  /// The outputs for which `tap` reads a real input, and not the padding.
  DEVSEL_HOST_DEVICE AxisRange outputs_inside(std::int64_t tap) const {
    return outputs_starting(-tap * dilation, inputs - (tap * dilation));
  }

 private:
  DEVSEL_HOST_DEVICE AxisRange outputs_starting(std::int64_t from, std::int64_t before) const {
    return {count_starting_before(from), count_starting_before(before)};
  }

  DEVSEL_HOST_DEVICE std::int64_t count_starting_before(std::int64_t input) const {
    if (input + padding <= 0) return 0;
    return smaller(divide_up(input + padding, stride), outputs);
  }
};

/// The windows of adaptive pooling: they divide the inputs as evenly as possible, and may overlap.
struct AdaptiveAxis {
  static constexpr std::int64_t dilation = 1;

  std::int64_t inputs;
  std::int64_t outputs;

  static AdaptiveAxis pointwise(std::int64_t size) { return {size, size}; }

  DEVSEL_HOST_DEVICE AxisRange window(std::int64_t output) const {
    return {output * inputs / outputs, divide_up((output + 1) * inputs, outputs)};
  }

  DEVSEL_HOST_DEVICE AxisRange outputs_over(std::int64_t input) const {
    return AdaptiveAxis{outputs, inputs}.window(input);
  }
};

/// The windows over one plane: one channel of one image.
template <class Axis>
struct Windows {
  Axis rows;
  Axis columns;

  DEVSEL_HOST_DEVICE std::int64_t inputs() const { return rows.inputs * columns.inputs; }
  DEVSEL_HOST_DEVICE std::int64_t outputs() const { return rows.outputs * columns.outputs; }
};

using SlidingWindows = Windows<SlidingAxis>;

/// A position in a stack of contiguous planes.
struct Pixel {
  std::int64_t plane;
  std::int64_t row;
  std::int64_t column;
  std::int64_t index;  ///< From the start of the stack.
};

struct PlaneStack {
  std::int64_t planes;
  std::int64_t height;
  std::int64_t width;

  DEVSEL_HOST_DEVICE std::int64_t size() const { return planes * height * width; }

  DEVSEL_HOST_DEVICE Pixel at(std::int64_t index) const {
    const std::int64_t line = index / width;
    return {line / height, line % height, index % width, index};
  }
};

template <class Axis>
DEVSEL_HOST_DEVICE PlaneStack input_stack(std::int64_t planes, const Windows<Axis>& windows) {
  return {planes, windows.rows.inputs, windows.columns.inputs};
}

template <class Axis>
DEVSEL_HOST_DEVICE PlaneStack output_stack(std::int64_t planes, const Windows<Axis>& windows) {
  return {planes, windows.rows.outputs, windows.columns.outputs};
}

}  // namespace devsel::detail
