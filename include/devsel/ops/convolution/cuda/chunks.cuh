#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cuda/kernels/gemm.cuh>
#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/backend/cuda/launch/scratch.cuh>
#include <devsel/ops/convolution/cuda/patches.cuh>
#include <devsel/ops/convolution/kernel.hpp>

// The batch is processed a chunk of images at a time, with one wide matrix product for each chunk.

namespace devsel::detail::gpu {

template <class T>
__global__ void __launch_bounds__(block_size)
    add_to_total_kernel(T* total, const T* term, std::int64_t count) {
  for (const std::int64_t i : grid_stride(count)) total[i] += term[i];
}

/// Scratch memory for one chunk of a batch, and the steps that copy data into and out of it.
template <class T>
class ConvolutionChunks {
 public:
  ConvolutionChunks(const ConvolutionPlan& plan, const CudaTarget& target)
      : plan_{plan},
        target_{target},
        capacity_{std::clamp(plan.scratch_limit / (plan.patches_size() + plan.output_size()),
                             std::int64_t{1}, plan.batch)},
        patches_{capacity_ * plan.patches_size(), target},
        outputs_{capacity_ * plan.output_size(), target} {}

  T* patches() const { return patches_.data(); }
  T* outputs() const { return outputs_.data(); }  ///< [out_channels, images, windows]

  /// Calls `step(images)` for each chunk's range of images.
  template <class Step>
  void for_each(Step step) const {
    for (std::int64_t first = 0; first < plan_.batch; first += capacity_) {
      step(AxisRange{first, std::min(first + capacity_, plan_.batch)});
    }
  }

  void unfold(const T* batch, AxisRange images) const {
    launch(unfold_kernel<T>, images.size() * plan_.in_channels * plan_.windows.outputs(), target_,
           patches(), batch + (images.begin * plan_.input_size()), plan_, images.size());
  }

  void fold(T* batch, const T* bias, AxisRange images) const {
    launch(fold_kernel<T>, images.size() * plan_.input_size(), target_,
           batch + (images.begin * plan_.input_size()), patches(), bias, plan_, images.size());
  }

  void load_outputs(const T* batch, AxisRange images) const {
    const PlaneStack stack{images.size(), plan_.out_channels, plan_.windows.outputs()};
    launch(swap_leading_kernel<T>, stack.size(), target_, outputs(),
           batch + (images.begin * plan_.output_size()), nullptr, stack);
  }

  void store_outputs(T* batch, const T* bias, AxisRange images) const {
    const PlaneStack stack{plan_.out_channels, images.size(), plan_.windows.outputs()};
    launch(swap_leading_kernel<T>, stack.size(), target_,
           batch + (images.begin * plan_.output_size()), outputs(), bias, stack);
  }

  void multiply(const Gemm<T>& gemm) const { run_on_cuda(gemm, target_); }

 private:
  ConvolutionPlan plan_;
  CudaTarget target_;
  std::int64_t capacity_;
  Scratch<T> patches_;
  Scratch<T> outputs_;
};

template <class T>
void convolve_in_chunks(const Convolve<T>& kernel, const CudaTarget& target) {
  const ConvolutionChunks<T> chunks{kernel.plan, target};
  chunks.for_each([&](AxisRange images) {
    chunks.unfold(kernel.in, images);
    chunks.multiply(kernel.plan.output_product(chunks.outputs(), kernel.weight, chunks.patches(),
                                               images.size()));
    chunks.store_outputs(kernel.out, kernel.bias, images);
  });
}

template <class T>
void convolve_in_chunks(const ConvolveInputGradient<T>& kernel, const CudaTarget& target) {
  const ConvolutionChunks<T> chunks{kernel.plan, target};
  chunks.for_each([&](AxisRange images) {
    chunks.load_outputs(kernel.grad, images);
    chunks.multiply(kernel.plan.patches_product(chunks.patches(), kernel.weight, chunks.outputs(),
                                                images.size()));
    chunks.fold(kernel.out, kernel.bias, images);
  });
}

template <class T>
void convolve_in_chunks(const ConvolveWeightGradient<T>& kernel, const CudaTarget& target) {
  const std::int64_t size = kernel.plan.weight_size();
  const ConvolutionChunks<T> chunks{kernel.plan, target};
  const Scratch<T> term{size, target};

  chunks.for_each([&](AxisRange images) {
    const bool is_first = images.begin == 0;
    chunks.unfold(kernel.in, images);
    chunks.load_outputs(kernel.grad, images);
    chunks.multiply(kernel.plan.weight_product(is_first ? kernel.out : term.data(),
                                               chunks.outputs(), chunks.patches(), images.size()));
    if (is_first) return;
    launch(add_to_total_kernel<T>, size, target, kernel.out, term.data(), size);
  });
}

}  // namespace devsel::detail::gpu
