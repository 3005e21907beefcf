#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/core/format.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/core/size2d.hpp>
#include <devsel/kernels/window.hpp>

// The checks and the geometry that convolution and pooling share.

namespace devsel::detail {

/// The first member of options that would otherwise start with a stride. Without it, a stride given
/// by position as in PyTorch, `{2, 1}`, would compile as a stride of 2 and a padding of 1.
struct ByNameOnly {
  ByNameOnly() = default;

  template <std::convertible_to<Size2d> First, class... Rest>
  ByNameOnly(First /*first*/, Rest... /*rest*/) {
    static_assert(sizeof(First) == 0, "devsel: name each option, as in {.stride = {2, 1}}");
  }
};

/// The upper bound keeps the arithmetic of windows from overflowing.
inline void check_size2d(const char* op, const char* name, Size2d size, std::int64_t least) {
  const auto is_valid = [&](std::int64_t value) { return value >= least && value <= INT32_MAX; };
  if (is_valid(size.height) && is_valid(size.width)) return;
  fail<ShapeError>("{}: {} must be from {} to {}, but is {}", op, name, least, INT32_MAX, size);
}

inline void check_images(const char* op, const Shape& shape) {
  if (shape.dim() != 3 && shape.dim() != 4) {
    fail<ShapeError>("{}: expected an input of shape [N, C, H, W] or [C, H, W], but got {}", op,
                     shape);
  }
  if (shape[-2] == 0 || shape[-1] == 0) {
    fail<ShapeError>("{}: an input of shape {} has no height or no width", op, shape);
  }
}

struct WindowSettings {
  Size2d kernel_size;
  Size2d stride;
  Size2d padding;
  Size2d dilation;
  bool ceil_mode = false;  ///< Whether to keep a last window that overhangs the padding.

  void check(const char* op) const {
    check_size2d(op, "kernel_size", kernel_size, 1);
    check_size2d(op, "stride", stride, 1);
    check_size2d(op, "padding", padding, 0);
    check_size2d(op, "dilation", dilation, 1);
  }

  SlidingWindows over(const char* op, const Shape& images) const {
    check_images(op, images);
    check(op);

    const SlidingWindows windows{axis(images[-2], &Size2d::height),
                                 axis(images[-1], &Size2d::width)};
    if (windows.rows.outputs == 0 || windows.columns.outputs == 0) {
      fail<ShapeError>("{}: a window of {} does not fit in an input of shape {} with padding {}",
                       op, Size2d{windows.rows.reach(), windows.columns.reach()}, images, padding);
    }
    return windows;
  }

 private:
  SlidingAxis axis(std::int64_t inputs, std::int64_t Size2d::* side) const {
    SlidingAxis axis{inputs, 0, kernel_size.*side, stride.*side, padding.*side, dilation.*side};
    const std::int64_t overhang = ceil_mode ? axis.stride - 1 : 0;
    const std::int64_t room = inputs + (2 * axis.padding) + overhang - axis.reach();
    if (room < 0) return axis;

    axis.outputs = (room / axis.stride) + 1;
    if (ceil_mode && axis.input_at(axis.outputs - 1, 0) >= inputs) --axis.outputs;
    return axis;
  }
};

/// The shape of `images` with a pixel for each window.
template <class Axis>
Shape windowed_shape(Shape images, const Windows<Axis>& windows) {
  images[-2] = windows.rows.outputs;
  images[-1] = windows.columns.outputs;
  return images;
}

}  // namespace devsel::detail
