#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/window.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/core/size2d.hpp>

// The checks and the geometry that convolution and pooling share.

namespace devsel::detail {

/// A first member for an options struct, which forces designated initialisers. Without it, a stride
/// given by position as in PyTorch, `{2, 1}`, would compile as a stride of 2 and a padding of 1.
struct ByNameOnly {
  ByNameOnly() = default;

  template <std::convertible_to<Size2d> First, class... Rest>
  ByNameOnly(First /*first*/, Rest... /*rest*/) {
    static_assert(sizeof(First) == 0, "devsel: name each option, as in {.stride = {2, 1}}");
  }
};

/// Throws unless both sizes are from `least` to INT32_MAX, a limit that keeps the window arithmetic
/// from overflowing.
void check_size2d(const char* op, const char* name, Size2d size, std::int64_t least);

/// Throws unless `shape` is [N, C, H, W] or [C, H, W], with a non-zero height and width.
void check_images(const char* op, const Shape& shape);

struct WindowSettings {
  Size2d kernel_size;
  Size2d stride;
  Size2d padding;
  Size2d dilation;
  bool ceil_mode = false;  ///< Whether to keep a last window that overhangs the padding.

  void check(const char* op) const;

  /// Checks the settings against an input of shape `images`, and returns where its windows lie.
  SlidingWindows over(const char* op, const Shape& images) const;

 private:
  SlidingAxis axis(std::int64_t inputs, std::int64_t Size2d::* side) const;
};

/// The output's shape: that of `images`, with one pixel for each window.
template <class Axis>
Shape windowed_shape(Shape images, const Windows<Axis>& windows) {
  images[-2] = windows.rows.outputs;
  images[-1] = windows.columns.outputs;
  return images;
}

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/common/window-inl.hpp>
#endif
