#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/cpu/rows.hpp>
#include <devsel/kernels/pooling.hpp>

namespace devsel::detail {
namespace cpu {

/// It takes the kernel by value, so that no store can alias its sizes.
template <class Kernel>
void compute_planes(const Kernel kernel, std::int64_t begin, std::int64_t end) {
  const PlaneStack stack = kernel.pixels();
  std::int64_t index = begin * stack.height * stack.width;

  for (std::int64_t plane = begin; plane < end; ++plane) {
    for (std::int64_t row = 0; row < stack.height; ++row) {
      for (std::int64_t column = 0; column < stack.width; ++column) {
        kernel.compute({plane, row, column, index++});
      }
    }
  }
}

}  // namespace cpu

template <PixelKernel Kernel>
void run_on_cpu(const Kernel& kernel) {
  const std::int64_t grain = cpu::grain_for(kernel.windows.inputs() + kernel.windows.outputs());
  cpu::parallel_for(kernel.planes, grain, [&](std::int64_t begin, std::int64_t end) {
    cpu::compute_planes(kernel, begin, end);
  });
}

/// A thread owns whole planes, so it can scatter, which is far less work than gathering.
template <class T>
void run_on_cpu(const MaxPoolGradient<T>& kernel) {
  const std::int64_t inputs = kernel.windows.inputs();
  const std::int64_t outputs = kernel.windows.outputs();

  const auto scatter = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t plane = begin; plane < end; ++plane) {
      T* out = kernel.out + (plane * inputs);
      std::fill_n(out, inputs, T{0});
      for (std::int64_t i = plane * outputs; i < (plane + 1) * outputs; ++i) {
        if (kernel.winners[i] >= 0) out[kernel.winners[i]] += kernel.grad[i];
      }
    }
  };
  cpu::parallel_for(kernel.planes, cpu::grain_for(inputs), scatter);
}

}  // namespace devsel::detail
