#pragma once

#include <cstdint>

#include <devsel/backend/common/window.hpp>
#include <devsel/core/format.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/core/size2d.hpp>
#include <devsel/ops/common/window.hpp>

namespace devsel::detail {

template <class Size>
void check_size(const char* op, const char* name, Size size, std::int64_t least) {
  for (int axis = 0; axis < Size::rank; ++axis) {
    if (size[axis] >= least && size[axis] <= INT32_MAX) continue;
    fail<ShapeError>("{}: {} must be from {} to {}, but is {}", op, name, least, INT32_MAX, size);
  }
}

DEVSEL_INLINE void check_images(const char* op, const Shape& shape, int rank) {
  constexpr const char* letters[] = {"L", "H, W", "D, H, W"};
  constexpr const char* sides[] = {"length", "height or no width", "depth, no height or no width"};

  if (shape.dim() != rank + 1 && shape.dim() != rank + 2) {
    fail<ShapeError>("{0}: expected an input of shape [N, C, {1}] or [C, {1}], but got {2}", op,
                     letters[rank - 1], shape);
  }
  for (int d = -rank; d < 0; ++d) {
    if (shape[d] > 0) continue;
    fail<ShapeError>("{}: an input of shape {} has no {}", op, shape, sides[rank - 1]);
  }
}

template <class Size>
void check_windows(const char* op, const WindowSettings<Size>& settings) {
  check_size(op, "kernel_size", settings.kernel_size, 1);
  check_size(op, "stride", settings.stride, 1);
  check_size(op, "padding", settings.padding, 0);
  check_size(op, "dilation", settings.dilation, 1);
  if (settings.keeps_size && settings.stride != 1) {
    fail<ShapeError>("{}: padding \"same\" needs a stride of 1, but it is {}", op, settings.stride);
  }
}

/// Each axis, with no inputs or outputs yet.
template <class Size>
SlidingAxes checked_axes(const char* op, const Shape& shape, const WindowSettings<Size>& settings) {
  check_images(op, shape, Size::rank);
  check_windows(op, settings);

  SlidingAxes axes{Size::rank};
  for (int d = 0; d < Size::rank; ++d) {
    axes[d] = {0,
               0,
               settings.kernel_size[d],
               settings.stride[d],
               settings.padding[d],
               settings.dilation[d]};
  }
  return axes;
}

inline std::int64_t window_count(const SlidingAxis& axis, bool ceil_mode) {
  const std::int64_t overhang = ceil_mode ? axis.stride - 1 : 0;
  const std::int64_t room = axis.inputs + (2 * axis.padding) + overhang - axis.reach();
  if (room < 0) return 0;

  const std::int64_t last = room / axis.stride;
  return ceil_mode && axis.input_at(last, 0) >= axis.inputs ? last : last + 1;
}

template <class Size>
SlidingAxes windows_over(const char* op, const Shape& input, const WindowSettings<Size>& settings) {
  SlidingAxes axes = checked_axes(op, input, settings);
  Shape reach;
  bool fits = true;
  for (int d = 0; d < Size::rank; ++d) {
    SlidingAxis& axis = axes[d];
    axis.inputs = input[d - Size::rank];
    if (settings.keeps_size) {
      // Of an odd amount, the larger part goes at the end, where the count of windows implies it.
      axis.padding = (axis.reach() - 1) / 2;
      axis.outputs = axis.inputs;
    } else {
      axis.outputs = window_count(axis, settings.ceil_mode);
    }
    reach.push_back(axis.reach());
    fits = fits && axis.outputs > 0;
  }

  if (!fits) {
    fail<ShapeError>("{}: a window of {} does not fit in an input of shape {} with padding {}", op,
                     trailing_size<Size>(reach), input, settings.padding);
  }
  return axes;
}

template <class Size>
SlidingAxes windows_giving(const char* op, const Shape& output,
                           const WindowSettings<Size>& settings, Size output_padding) {
  SlidingAxes axes = checked_axes(op, output, settings);
  for (int d = 0; d < Size::rank; ++d) {
    SlidingAxis& axis = axes[d];
    axis.outputs = output[d - Size::rank];
    if (axis.outputs > INT64_MAX / 4 / axis.stride) {
      fail<ShapeError>("{}: the result's size overflows for an input of shape {} with stride {}",
                       op, output, settings.stride);
    }
    axis.inputs =
        ((axis.outputs - 1) * axis.stride) + axis.reach() - (2 * axis.padding) + output_padding[d];
    if (axis.inputs > 0) continue;
    fail<ShapeError>("{}: padding {} leaves no result for an input of shape {} and kernel_size {}",
                     op, settings.padding, output, settings.kernel_size);
  }
  return axes;
}

template <class Size>
Size requested_size(const char* op, const Shape& output_size) {
  if (output_size.dim() < Size::rank || output_size.dim() > Size::rank + 2) {
    fail<ShapeError>("{}: output_size must have from {} to {} entries, but is {}", op, Size::rank,
                     Size::rank + 2, output_size);
  }
  const Size size = trailing_size<Size>(output_size);
  check_size(op, "output_size", size, 1);
  return size;
}

DEVSEL_INSTANTIATE_FOR_SIZES(check_size);
DEVSEL_INSTANTIATE_FOR_SIZES(check_windows);
DEVSEL_INSTANTIATE_FOR_SIZES(windows_over);
DEVSEL_INSTANTIATE_FOR_SIZES(windows_giving);
DEVSEL_INSTANTIATE_FOR_SIZES(requested_size);

}  // namespace devsel::detail
