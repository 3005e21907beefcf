#pragma once

// Direct convolution, which reads patches in place, is faster where windows overlap and a row of
// outputs fills the SIMD vectors. Otherwise, as with a 1x1 kernel or one as wide as the image, the
// patches are unfolded (im2col). A depthwise convolution has no matrix product, and so has kernels
// of its own. A float 3x3 convolution of many channels uses Winograd's method. The choice does not
// depend on the number of threads.

#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/ops/convolution/cpu/depthwise.hpp>
#include <devsel/ops/convolution/cpu/direct.hpp>
#include <devsel/ops/convolution/cpu/patches.hpp>
#include <devsel/ops/convolution/cpu/planes.hpp>
#include <devsel/ops/convolution/cpu/unfolded.hpp>
#include <devsel/ops/convolution/cpu/weight_gradient.hpp>
#include <devsel/ops/convolution/cpu/winograd.hpp>
#include <devsel/ops/convolution/kernel.hpp>

namespace devsel::detail {
namespace cpu {

/// Whether the planes are smaller than the patches, or else faster to fill, as with a stride of 2.
inline bool beats_unfolding(const PlaneLayout& layout) {
  return layout.taps_overlap() ||
         (layout.inputs.front().column_step == 2 && layout.taps.size() > 1);
}

/// Whether computing a plane in whole SIMD vectors, padding included, takes at most 1.5 times as
/// many elements as there are outputs.
inline bool wastes_little(const PlaneMap& map, const ConvolutionPlan& plan) {
  return 2 * round_up(map.positions().size(), PlaneLayout::line) <= 3 * plan.windows.outputs();
}

template <class T>
bool suits_direct(const Convolve<T>& kernel, const PlaneLayout& layout) {
  return beats_unfolding(layout) && wastes_little(layout.outputs, kernel.plan);
}

template <class T>
bool all_finite(const T* values, std::int64_t count) {
  int bad = 0;
  vectorized([=, &bad] {
    int found = 0;
    for (std::int64_t i = 0; i < count; ++i)
      found |= math::abs(values[i]) <= math::highest<T> ? 0 : 1;
    bad = found;
  });
  return bad == 0;
}

/// It multiplies the weights by zeros around the gradient, which an infinite one would make NaN.
template <class T>
bool suits_direct(const ConvolveInputGradient<T>& kernel, const PlaneLayout& layout) {
  return beats_unfolding(layout) && wastes_little(layout.inputs.front(), kernel.plan) &&
         wastes_little(layout.outputs, kernel.plan) &&
         all_finite(kernel.weight, kernel.plan.weight_size());
}

template <class T>
bool suits_direct(const ConvolveWeightGradient<T>& kernel, const PlaneLayout& layout) {
  return beats_unfolding(layout) && kernel.plan.group_filters() >= PlaneLayout::line / 2 &&
         kernel.plan.windows.outputs() >= PlaneLayout::line;
}

// Each of these returns whether it has given the result. Both gradients multiply by zeros around
// the output's gradient, which an infinite operand would make NaN.

template <class T>
bool try_depthwise(const Convolve<T>& kernel, const PlaneLayout& layout) {
  convolve_depthwise(kernel, layout, active_isa());
  return true;
}

template <class T>
bool try_depthwise(const ConvolveInputGradient<T>& kernel, const PlaneLayout& layout) {
  if (!all_finite(kernel.weight, kernel.plan.weight_size())) return false;
  convolve_depthwise(kernel, layout, active_isa());
  return true;
}

template <class T>
bool try_depthwise(const ConvolveWeightGradient<T>& kernel, const PlaneLayout& layout) {
  convolve_depthwise(kernel, layout, active_isa());
  return all_finite(kernel.out, kernel.plan.weight_size());
}

/// Its transforms subtract, and so turn an infinity into NaN.
template <class Kernel>
bool try_winograd([[maybe_unused]] const Kernel& kernel) {
  if constexpr (std::same_as<decltype(kernel.out), float*>) {
    using T = std::remove_pointer_t<decltype(kernel.out)>;
    if (!suits_winograd(kernel.plan)) return false;
    WinogradConvolution<T>::run(kernel);
    return all_finite(kernel.out, result_size(kernel));
  }
  return false;
}

template <class Kernel>
void convolve(const Kernel& kernel) {
  if (try_winograd(kernel)) return;
  const PlaneLayout layout{kernel.plan.windows};
  if (is_depthwise(kernel.plan) && try_depthwise(kernel, layout)) return;
  if (suits_direct(kernel, layout)) return convolve_direct(kernel, layout, active_isa());
  convolve_unfolded(kernel, active_isa());
}

}  // namespace cpu

template <class T>
void run_on_cpu(const Convolve<T>& kernel) {
  cpu::convolve(kernel);
}

template <class T>
void run_on_cpu(const ConvolveInputGradient<T>& kernel) {
  cpu::convolve(kernel);
}

template <class T>
void run_on_cpu(const ConvolveWeightGradient<T>& kernel) {
  cpu::convolve(kernel);
}

template <class T>
void run_on_cpu(const UnfoldPatches<T>& kernel) {
  cpu::unfold_patches(kernel.plan, kernel.out, kernel.in, false);
}

template <class T>
void run_on_cpu(const FoldPatches<T>& kernel) {
  cpu::fold_patches(kernel.plan, kernel.out, kernel.in);
}

}  // namespace devsel::detail
