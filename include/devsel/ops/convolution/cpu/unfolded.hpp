#pragma once

// Convolution as matrix products over an image's unfolded patches (im2col).

#include <cstdint>

#include <devsel/backend/cpu/gemm/gemm.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/ops/convolution/cpu/batch.hpp>
#include <devsel/ops/convolution/cpu/patches.hpp>
#include <devsel/ops/convolution/kernel.hpp>

namespace devsel::detail::cpu {

template <class T>
void add_to_planes(T* planes, const T* offsets, std::int64_t count, std::int64_t area) {
  vectorized([=] {
    for (std::int64_t plane = 0; plane < count; ++plane) {
      const T offset = offsets[plane];
      for (std::int64_t i = 0; i < area; ++i) planes[(plane * area) + i] += offset;
    }
  });
}

template <class T>
void convolve_unfolded(const Convolve<T>& kernel, Isa isa) {
  const ConvolutionPlan& plan = kernel.plan;
  parallel_over_batch(plan, plan.batch, [&](std::int64_t begin, std::int64_t end) {
    Patches<T> patches{plan};
    for (std::int64_t image = begin; image < end; ++image) {
      T* out = kernel.out + (image * plan.output_size());
      const T* unfolded = patches.unfold(kernel.in + (image * plan.input_size()));
      multiply(plan.output_product(out, kernel.weight, unfolded, 1), isa);
      if (kernel.bias == nullptr) continue;
      add_to_planes(out, kernel.bias, plan.out_channels, plan.windows.outputs());
    }
  });
}

template <class T>
void convolve_unfolded(const ConvolveInputGradient<T>& kernel, Isa isa) {
  const ConvolutionPlan& plan = kernel.plan;
  parallel_over_batch(plan, plan.batch, [&](std::int64_t begin, std::int64_t end) {
    Patches<T> patches{plan};
    for (std::int64_t image = begin; image < end; ++image) {
      const T* grad = kernel.grad + (image * plan.output_size());
      T* out = kernel.out + (image * plan.input_size());
      patches.fold_into(out, [&](T* unfolded) {
        multiply(plan.patches_product(unfolded, kernel.weight, grad, 1), isa);
      });
      if (kernel.bias == nullptr) continue;
      add_to_planes(out, kernel.bias, plan.in_channels, plan.windows.inputs());
    }
  });
}

template <class T>
void convolve_unfolded(const ConvolveWeightGradient<T>& kernel, Isa isa) {
  const ConvolutionPlan& plan = kernel.plan;
  sum_over_batch(plan, kernel.out, plan.weight_size(), [&](T* total, AxisRange images) {
    Patches<T> patches{plan};
    const Scratch<T> term{images.size() > 1 ? plan.weight_size() : 0};

    for (std::int64_t image = images.begin; image < images.end; ++image) {
      const bool is_first = image == images.begin;
      const T* grad = kernel.grad + (image * plan.output_size());
      const T* unfolded = patches.unfold(kernel.in + (image * plan.input_size()));
      multiply(plan.weight_product(is_first ? total : term.data(), grad, unfolded, 1), isa);
      if (!is_first) add_elements(total, total, term.data(), plan.weight_size());
    }
  });
}

}  // namespace devsel::detail::cpu
