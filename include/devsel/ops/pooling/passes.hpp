#pragma once

// Where the windows of a pooling lie, and the launches that cover them.

#include <cstdint>

#include <devsel/core/format.hpp>
#include <devsel/ops/common/window.hpp>

namespace devsel::detail {

template <class Size>
SlidingAxes pooling_axes(const char* op, const Shape& input, const WindowSettings<Size>& settings) {
  const SlidingAxes axes = windows_over(op, input, settings);
  for (int d = 0; d < Size::rank; ++d) {
    if (axes[d].padding <= axes[d].kernel / 2) continue;
    fail<ShapeError>("{}: padding {} is more than half of kernel_size {}", op, settings.padding,
                     settings.kernel_size);
  }
  return axes;
}

template <class Axis, class Size>
WindowAxes<Axis> adaptive_axes(const char* op, const Shape& input, Size output_size) {
  check_images(op, input, Size::rank);
  check_size(op, "output_size", output_size, 0);

  WindowAxes<Axis> axes{Size::rank};
  for (int d = 0; d < Size::rank; ++d) {
    axes[d].inputs = input[d - Size::rank];
    axes[d].outputs = output_size[d];
  }
  return axes;
}

/// One launch of a pooling kernel.
template <class Axis>
struct PoolingPass {
  std::int64_t planes;
  Windows<Axis> windows;
  Shape shape;  ///< Of its result.
};

/// The only pass for a sequence or an image, and the first for a volume.
template <class Size, class Axis>
PoolingPass<Axis> pass_over_planes(const Shape& input, const WindowAxes<Axis>& axes) {
  Shape shape = axes.with_outputs(input);
  if (Size::rank == 3) shape[-3] = input[-3];
  const int plane_rank = Size::rank == 1 ? 1 : 2;
  return {input.product(0, input.dim() - plane_rank), axes.over_planes(), shape};
}

/// The second pass for a volume.
template <class Axis>
PoolingPass<Axis> pass_along_depth(const Shape& input, const WindowAxes<Axis>& axes) {
  return {input.product(0, input.dim() - 3), axes.along_depth(axes.over_planes().outputs()),
          axes.with_outputs(input)};
}

}  // namespace devsel::detail
