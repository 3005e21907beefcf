#pragma once

#include <cstdint>

#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/ops/convolution/kernel.hpp>

// im2col and col2im kernels, which convert a few images to and from the layout that the matrix
// products take, with the channel first: patches[in_channels, taps, images, windows].

namespace devsel::detail::gpu {

/// Where the first tap of a plane's first window lies in the patches.
__device__ inline std::int64_t patches_offset(const ConvolutionPlan& plan, std::int64_t images,
                                              std::int64_t plane) {
  const std::int64_t image = plane / plan.in_channels;
  const std::int64_t channel = plane % plan.in_channels;
  return ((channel * plan.taps() * images) + image) * plan.windows.outputs();
}

/// Each thread copies one window.
template <class T>
__global__ void __launch_bounds__(block_size)
    unfold_kernel(T* patches, const T* in, const ConvolutionPlan plan, std::int64_t images) {
  const SlidingAxis& rows = plan.windows.rows;
  const SlidingAxis& columns = plan.windows.columns;
  const PlaneStack stack = output_stack(images * plan.in_channels, plan.windows);

  for (const std::int64_t index : grid_stride(stack.size())) {
    const Pixel window = stack.at(index);
    const T* plane = in + (window.plane * plan.windows.inputs());
    std::int64_t place = patches_offset(plan, images, window.plane);
    place += (window.row * columns.outputs) + window.column;

    for (std::int64_t tap_row = 0; tap_row < rows.kernel; ++tap_row) {
      const std::int64_t y = rows.input_at(window.row, tap_row);
      for (std::int64_t tap_column = 0; tap_column < columns.kernel; ++tap_column) {
        const std::int64_t x = columns.input_at(window.column, tap_column);
        const bool is_inside = rows.contains(y) && columns.contains(x);
        patches[place] = is_inside ? plane[(y * columns.inputs) + x] : T{0};
        place += images * plan.windows.outputs();
      }
    }
  }
}

/// Each thread sums one pixel's entries in the patches, so no atomics are needed. A `bias` that is
/// not null has a value to add for each channel.
template <class T>
__global__ void __launch_bounds__(block_size)
    fold_kernel(T* out, const T* patches, const T* bias, const ConvolutionPlan plan,
                std::int64_t images) {
  const SlidingAxis& rows = plan.windows.rows;
  const SlidingAxis& columns = plan.windows.columns;
  const PlaneStack stack = input_stack(images * plan.in_channels, plan.windows);

  for (const std::int64_t index : grid_stride(stack.size())) {
    const Pixel pixel = stack.at(index);
    const T* first_tap = patches + patches_offset(plan, images, pixel.plane);
    const AxisRange down = rows.outputs_over(pixel.row);
    const AxisRange across = columns.outputs_over(pixel.column);

    T total = bias == nullptr ? T{0} : bias[pixel.plane % plan.in_channels];
    for (std::int64_t y = down.begin; y < down.end; ++y) {
      const std::int64_t below = pixel.row - rows.input_at(y, 0);
      if (below % rows.dilation != 0) continue;

      for (std::int64_t x = across.begin; x < across.end; ++x) {
        const std::int64_t along = pixel.column - columns.input_at(x, 0);
        if (along % columns.dilation != 0) continue;

        const std::int64_t tap =
            (below / rows.dilation * columns.kernel) + (along / columns.dilation);
        total += first_tap[(tap * images * plan.windows.outputs()) + (y * columns.outputs) + x];
      }
    }
    out[index] = total;
  }
}

/// Swaps the first two dimensions of `in`, which has the shape `stack`. A `bias` that is not null
/// has a value to add for each of its planes.
template <class T>
__global__ void __launch_bounds__(block_size)
    swap_leading_kernel(T* out, const T* in, const T* bias, const PlaneStack stack) {
  for (const std::int64_t index : grid_stride(stack.size())) {
    const Pixel from = stack.at(index);
    const std::int64_t to = (((from.row * stack.planes) + from.plane) * stack.width) + from.column;
    out[to] = bias == nullptr ? in[index] : in[index] + bias[from.plane];
  }
}

}  // namespace devsel::detail::gpu
