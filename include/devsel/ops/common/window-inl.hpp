#pragma once

#include <cstdint>

#include <devsel/backend/common/window.hpp>
#include <devsel/core/format.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/core/size2d.hpp>
#include <devsel/ops/common/window.hpp>

namespace devsel::detail {

DEVSEL_INLINE void check_size2d(const char* op, const char* name, Size2d size, std::int64_t least) {
  const auto is_valid = [&](std::int64_t value) { return value >= least && value <= INT32_MAX; };
  if (is_valid(size.height) && is_valid(size.width)) return;
  fail<ShapeError>("{}: {} must be from {} to {}, but is {}", op, name, least, INT32_MAX, size);
}

DEVSEL_INLINE void check_images(const char* op, const Shape& shape) {
  if (shape.dim() != 3 && shape.dim() != 4) {
    fail<ShapeError>("{}: expected an input of shape [N, C, H, W] or [C, H, W], but got {}", op,
                     shape);
  }
  if (shape[-2] == 0 || shape[-1] == 0) {
    fail<ShapeError>("{}: an input of shape {} has no height or no width", op, shape);
  }
}

DEVSEL_INLINE void WindowSettings::check(const char* op) const {
  check_size2d(op, "kernel_size", kernel_size, 1);
  check_size2d(op, "stride", stride, 1);
  check_size2d(op, "padding", padding, 0);
  check_size2d(op, "dilation", dilation, 1);
}

DEVSEL_INLINE SlidingWindows WindowSettings::over(const char* op, const Shape& images) const {
  check_images(op, images);
  check(op);

  const SlidingWindows windows{axis(images[-2], &Size2d::height), axis(images[-1], &Size2d::width)};
  if (windows.rows.outputs == 0 || windows.columns.outputs == 0) {
    fail<ShapeError>("{}: a window of {} does not fit in an input of shape {} with padding {}", op,
                     Size2d{windows.rows.reach(), windows.columns.reach()}, images, padding);
  }
  return windows;
}

DEVSEL_INLINE SlidingAxis WindowSettings::axis(std::int64_t inputs,
                                               std::int64_t Size2d::* side) const {
  SlidingAxis axis{inputs, 0, kernel_size.*side, stride.*side, padding.*side, dilation.*side};
  const std::int64_t overhang = ceil_mode ? axis.stride - 1 : 0;
  const std::int64_t room = inputs + (2 * axis.padding) + overhang - axis.reach();
  if (room < 0) return axis;

  axis.outputs = (room / axis.stride) + 1;
  if (ceil_mode && axis.input_at(axis.outputs - 1, 0) >= inputs) --axis.outputs;
  return axis;
}

}  // namespace devsel::detail
