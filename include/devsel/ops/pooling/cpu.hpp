#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/pooling/kernel.hpp>

namespace devsel::detail {
namespace cpu {

/// `visit` is taken by value, so that the compiler knows that no store aliases its captures.
template <class Visit>
void for_each_pixel(PlaneStack stack, std::int64_t plane, Visit visit) {
  std::int64_t index = plane * stack.height * stack.width;
  for (std::int64_t row = 0; row < stack.height; ++row) {
    for (std::int64_t column = 0; column < stack.width; ++column) {
      visit(Pixel{plane, row, column, index++});
    }
  }
}

/// Adds `amount` to each pixel of one window of a plane.
template <class Axis, class T>
void add_to_window(T* plane, const Windows<Axis>& windows, Pixel output, T amount) {
  const AxisRange down = windows.rows.window(output.row);
  const AxisRange across = windows.columns.window(output.column);
  for (std::int64_t y = down.begin; y < down.end; ++y) {
    T* line = plane + (y * windows.columns.inputs);
    for (std::int64_t x = across.begin; x < across.end; ++x) line[x] += amount;
  }
}

/// Zeroes the input gradient, then calls `scatter(plane, output)` for each output pixel, where
/// `plane` is the matching plane of the input gradient.
template <class Kernel, class Scatter>
void scatter_gradient(const Kernel& kernel, Scatter scatter) {
  const std::int64_t area = kernel.windows.inputs();
  const PlaneStack outputs = output_stack(kernel.planes, kernel.windows);

  parallel_for(kernel.planes, grain_for(area), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t plane = begin; plane < end; ++plane) {
      auto* out = kernel.out + (plane * area);
      std::fill_n(out, area, 0);
      for_each_pixel(outputs, plane, [=](Pixel output) { scatter(out, output); });
    }
  });
}

template <class Kernel>
void compute_each_pixel(const Kernel& kernel) {
  const std::int64_t grain = grain_for(kernel.windows.inputs() + kernel.windows.outputs());
  parallel_for(kernel.planes, grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t plane = begin; plane < end; ++plane) {
      for_each_pixel(kernel.pixels(), plane, [=](Pixel pixel) { kernel.compute(pixel); });
    }
  });
}

}  // namespace cpu

template <class Axis, class T>
void run_on_cpu(const AveragePool<Axis, T>& kernel) {
  cpu::compute_each_pixel(kernel);
}

template <class T>
void run_on_cpu(const MaxPool<AdaptiveAxis, T>& kernel) {
  cpu::compute_each_pixel(kernel);
}

// A thread owns whole planes, so the gradients can scatter, which is far less work than gathering.

template <class Axis, class T>
void run_on_cpu(const MaxPoolGradient<Axis, T>& kernel) {
  cpu::scatter_gradient(kernel, [=](T* plane, Pixel output) {
    const std::int64_t winner = kernel.winners[output.index];
    if (winner >= 0) plane[winner] += kernel.grad[output.index];
  });
}

template <class Axis, class T>
void run_on_cpu(const AveragePoolGradient<Axis, T>& kernel) {
  cpu::scatter_gradient(kernel, [=](T* plane, Pixel output) {
    const double area = window_area(kernel.windows, output.row, output.column);
    const auto share = static_cast<T>(kernel.grad[output.index] / area);
    cpu::add_to_window(plane, kernel.windows, output, share);
  });
}

}  // namespace devsel::detail
