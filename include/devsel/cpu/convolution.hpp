#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/cpu/gemm.hpp>
#include <devsel/cpu/patches.hpp>
#include <devsel/cpu/rows.hpp>
#include <devsel/cpu/vectorized.hpp>
#include <devsel/kernels/convolution.hpp>

// Each thread takes one image at a time, so that its patches are still in cache when they are used.

namespace devsel::detail {
namespace cpu {

/// Shares out `count` parts of a batch. If they are few and large, they run in turn instead, which
/// leaves the threads free to share each product.
template <class Body>
void share_batch(const ConvolutionPlan& plan, std::int64_t count, Body body) {
  constexpr std::int64_t products_per_element = 8;  // Which take as long as one elementwise step.
  const std::int64_t work = plan.weight_size() * plan.windows.outputs() / products_per_element;
  const int threads = get_num_threads();
  const bool is_few_and_large = count < threads && work > threads * elements_per_thread;
  parallel_for(count, is_few_and_large ? count : grain_for(work * (plan.batch / count)), body);
}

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
void add_to_total(T* total, const T* term, std::int64_t count) {
  vectorized([=] {
    DEVSEL_VECTOR_LOOP
    for (std::int64_t i = 0; i < count; ++i) total[i] += term[i];
  });
}

/// Sets `total` to what a run of images contributes to the weight's gradient.
template <class T>
void sum_weight_gradient(const ConvolveWeightGradient<T>& kernel, AxisRange images, T* total,
                         Patches<T>& patches) {
  const ConvolutionPlan& plan = kernel.plan;
  std::vector<T> term(images.size() > 1 ? static_cast<std::size_t>(plan.weight_size()) : 0);

  for (std::int64_t image = images.begin; image < images.end; ++image) {
    const bool is_first = image == images.begin;
    const T* grad = kernel.grad + (image * plan.output_size());
    const T* unfolded = patches.unfold(kernel.in + (image * plan.input_size()));
    run_on_cpu(plan.weight_product(is_first ? total : term.data(), grad, unfolded, 1));
    if (!is_first) add_to_total(total, term.data(), plan.weight_size());
  }
}

}  // namespace cpu

template <class T>
void run_on_cpu(const Convolve<T>& kernel) {
  const ConvolutionPlan& plan = kernel.plan;
  cpu::share_batch(plan, plan.batch, [&](std::int64_t begin, std::int64_t end) {
    cpu::Patches<T> patches{plan};
    for (std::int64_t image = begin; image < end; ++image) {
      T* out = kernel.out + (image * plan.output_size());
      const T* unfolded = patches.unfold(kernel.in + (image * plan.input_size()));
      run_on_cpu(plan.output_product(out, kernel.weight, unfolded, 1));
      if (kernel.bias == nullptr) continue;
      cpu::add_to_planes(out, kernel.bias, plan.out_channels, plan.windows.outputs());
    }
  });
}

template <class T>
void run_on_cpu(const ConvolveInputGradient<T>& kernel) {
  const ConvolutionPlan& plan = kernel.plan;
  cpu::share_batch(plan, plan.batch, [&](std::int64_t begin, std::int64_t end) {
    cpu::Patches<T> patches{plan};
    for (std::int64_t image = begin; image < end; ++image) {
      const T* grad = kernel.grad + (image * plan.output_size());
      patches.fold_into(kernel.out + (image * plan.input_size()), [&](T* unfolded) {
        run_on_cpu(plan.patches_product(unfolded, kernel.weight, grad, 1));
      });
    }
  });
}

/// The batch is cut into parts by its sizes alone, so the thread count cannot change the sum.
template <class T>
void run_on_cpu(const ConvolveWeightGradient<T>& kernel) {
  constexpr std::int64_t most_parts = 32;
  constexpr std::int64_t room_for_parts = 1 << 21;
  const ConvolutionPlan& plan = kernel.plan;
  const std::int64_t size = plan.weight_size();
  const std::int64_t parts = std::min({plan.batch, most_parts, 1 + (room_for_parts / size)});

  std::vector<T> later_parts(static_cast<std::size_t>((parts - 1) * size));
  const auto total_of = [&](std::int64_t part) {
    return part == 0 ? kernel.out : later_parts.data() + ((part - 1) * size);
  };

  cpu::share_batch(plan, parts, [&](std::int64_t begin, std::int64_t end) {
    cpu::Patches<T> patches{plan};
    for (std::int64_t part = begin; part < end; ++part) {
      const AxisRange images{part * plan.batch / parts, (part + 1) * plan.batch / parts};
      cpu::sum_weight_gradient(kernel, images, total_of(part), patches);
    }
  });
  for (std::int64_t part = 1; part < parts; ++part) {
    cpu::add_to_total(kernel.out, total_of(part), size);
  }
}

}  // namespace devsel::detail
