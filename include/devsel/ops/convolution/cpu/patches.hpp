#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/convolution/kernel.hpp>

namespace devsel::detail::cpu {

/// Calls `visit(patch, pixel)` for each element of one image's patches, with its offset and that of
/// the pixel that it comes from. Padding is skipped.
template <class Visit>
DEVSEL_ALWAYS_INLINE void for_each_tap(const ConvolutionPlan& plan, AxisRange channels,
                                       Visit visit) {
  const SlidingAxis rows = plan.windows.rows;
  const SlidingAxis columns = plan.windows.columns;

  for (std::int64_t tap = 0; tap < plan.taps(); ++tap) {
    const std::int64_t tap_row = tap / columns.kernel;
    const std::int64_t tap_column = tap % columns.kernel;
    const AxisRange down = rows.outputs_inside(tap_row);
    const AxisRange across = columns.outputs_inside(tap_column);

    for (std::int64_t channel = channels.begin; channel < channels.end; ++channel) {
      for (std::int64_t y = down.begin; y < down.end; ++y) {
        const std::int64_t patch_line = (((channel * plan.taps()) + tap) * rows.outputs) + y;
        const std::int64_t image_line = (channel * rows.inputs) + rows.input_at(y, tap_row);
        const std::int64_t patch = patch_line * columns.outputs;
        const std::int64_t pixel = (image_line * columns.inputs) + columns.input_at(0, tap_column);

        if (columns.stride == 1) {  // A separate loop, so that it is vectorised.
          DEVSEL_VECTOR_LOOP
          for (std::int64_t x = across.begin; x < across.end; ++x) visit(patch + x, pixel + x);
        } else {
          for (std::int64_t x = across.begin; x < across.end; ++x) {
            visit(patch + x, pixel + (x * columns.stride));
          }
        }
      }
    }
  }
}

/// A buffer for the unfolded patches (im2col) of one image. With a 1x1 kernel, stride 1 and no
/// padding, the image already has that form and is used without a copy.
template <class T>
class Patches {
 public:
  explicit Patches(const ConvolutionPlan& plan)
      : plan_{plan},
        values_{is_image() ? Scratch<T>{0} : Scratch<T>::zeroed(plan.patches_size())} {}

  /// This relies on the buffer's initial zeros for the padding, so do not mix it with `fold_into`.
  const T* unfold(const T* image) {
    if (is_image()) return image;

    T* patches = values_.data();
    each_tap([=](std::int64_t patch, std::int64_t pixel) { patches[patch] = image[pixel]; });
    return patches;
  }

  /// col2im: sets each pixel to the sum of its entries in the patches that `compute(patches)`
  /// writes.
  template <class Compute>
  void fold_into(T* image, Compute compute) {
    if (is_image()) return compute(image);

    T* patches = values_.data();
    compute(patches);
    std::fill_n(image, plan_.input_size(), T{0});
    each_tap([=](std::int64_t patch, std::int64_t pixel) { image[pixel] += patches[patch]; });
  }

 private:
  bool is_image() const {
    const auto is_identity = [](const SlidingAxis& axis) {
      return axis.kernel == 1 && axis.stride == 1 && axis.padding == 0;
    };
    return is_identity(plan_.windows.rows) && is_identity(plan_.windows.columns);
  }

  template <class Visit>
  void each_tap(Visit visit) const {
    const std::int64_t grain = grain_for(plan_.taps() * plan_.windows.outputs());
    parallel_for(plan_.in_channels, grain, [&](std::int64_t begin, std::int64_t end) {
      vectorized([plan = plan_, begin, end, visit] { for_each_tap(plan, {begin, end}, visit); });
    });
  }

  ConvolutionPlan plan_;
  Scratch<T> values_;
};

}  // namespace devsel::detail::cpu
