#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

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

/// Divides the channels among the threads, in blocks that stay in the cache. For each block, it
/// zeroes that part of `cleared`, which has `per_channel` elements for each channel, and then
/// visits the taps.
template <class T, class Visit>
void visit_taps(const ConvolutionPlan& plan, T* cleared, std::int64_t per_channel, Visit visit) {
  const std::int64_t block = grain_for(plan.taps() * plan.windows.outputs());
  parallel_for(plan.in_channels, block, [&](std::int64_t begin, std::int64_t end) {
    for (; begin < end; begin += block) {
      const AxisRange channels{begin, smaller(begin + block, end)};
      const auto count = static_cast<std::size_t>(channels.size() * per_channel);
      std::memset(cleared + (begin * per_channel), 0, count * sizeof(T));
      vectorized([plan, channels, visit] { for_each_tap(plan, channels, visit); });
    }
  });
}

/// im2col. If `is_zeroed`, the entries for the padding already hold zeros.
template <class T>
void unfold_patches(const ConvolutionPlan& plan, T* patches, const T* image, bool is_zeroed) {
  visit_taps(plan, patches, is_zeroed ? 0 : plan.taps() * plan.windows.outputs(),
             [=](std::int64_t patch, std::int64_t pixel) { patches[patch] = image[pixel]; });
}

/// col2im: sets each pixel to the sum of its entries in the patches.
template <class T>
void fold_patches(const ConvolutionPlan& plan, T* image, const T* patches) {
  visit_taps(plan, image, plan.windows.inputs(),
             [=](std::int64_t patch, std::int64_t pixel) { image[pixel] += patches[patch]; });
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

    unfold_patches(plan_, values_.data(), image, true);
    return values_.data();
  }

  /// Folds the patches that `compute(patches)` writes.
  template <class Compute>
  void fold_into(T* image, Compute compute) {
    if (is_image()) return compute(image);

    compute(values_.data());
    fold_patches(plan_, image, values_.data());
  }

 private:
  bool is_image() const {
    const auto is_identity = [](const SlidingAxis& axis) {
      return axis.kernel == 1 && axis.stride == 1 && axis.padding == 0 &&
             axis.inputs == axis.outputs;
    };
    return is_identity(plan_.windows.rows) && is_identity(plan_.windows.columns);
  }

  ConvolutionPlan plan_;
  Scratch<T> values_;
};

}  // namespace devsel::detail::cpu
