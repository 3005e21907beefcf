#pragma once

// A float 3x3 convolution and its gradients by Winograd's method, a few images at a time, with
// their channels moved last. The squares are 2 x 2: larger ones would let a pixel's rounding error
// reach outputs whose windows do not hold it.

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <devsel/backend/cpu/fused/winograd.hpp>
#include <devsel/backend/cpu/fused/winograd_gradient.hpp>
#include <devsel/backend/cpu/loops/transpose.hpp>
#include <devsel/ops/convolution/cpu/batch.hpp>
#include <devsel/ops/convolution/kernel.hpp>

namespace devsel::detail::cpu {

/// Whether the products that it saves pay for transforming the images and the weights.
inline bool suits_winograd(const ConvolutionPlan& plan) {
  const auto is_plain = [](const SlidingAxis& axis) {
    return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1 &&
           smaller(axis.inputs, axis.outputs) >= 6;
  };
  const std::int64_t channels = plan.in_channels;
  const std::int64_t filters = plan.out_channels;
  return is_plain(plan.windows.rows) && is_plain(plan.windows.columns) && plan.groups == 1 &&
         smaller(channels, filters) >= 16 && channels * filters >= 12 * (channels + filters) &&
         plan.batch * plan.windows.outputs() >= 512;
}

template <std::same_as<float> T>
class WinogradConvolution {
 public:
  static void run(const Convolve<T>& kernel) {
    const ConvolutionPlan& plan = kernel.plan;
    convolve(plan, kernel.out, kernel.in, {kernel.weight, plan.group_depth(), plan.taps()},
             kernel.bias);
  }

  /// It is a convolution too, by each filter turned half way round.
  static void run(const ConvolveInputGradient<T>& kernel) {
    const ConvolutionPlan& plan = kernel.plan;
    const Scratch<T> turned{plan.weight_size()};
    for (std::int64_t i = 0; i < plan.weight_size(); i += plan.taps())
      std::reverse_copy(kernel.weight + i, kernel.weight + i + plan.taps(), turned.data() + i);

    const auto reversed = [](const SlidingAxis& axis) {
      return SlidingAxis{axis.outputs, axis.inputs, 3, 1, 2 - axis.padding, 1};
    };
    const SlidingWindows windows{reversed(plan.windows.rows), reversed(plan.windows.columns)};
    convolve({plan.batch, plan.out_channels, plan.in_channels, 1, windows}, kernel.out, kernel.grad,
             {turned.data(), plan.taps(), plan.group_depth()}, kernel.bias);
  }

  static void run(const ConvolveWeightGradient<T>& kernel) {
    const ConvolutionPlan& plan = kernel.plan;
    Layer shape = layer_of(plan);
    shape.filters = panel_kernels().padded(plan.out_channels);
    const std::int64_t size = Method::packed_size(shape);
    const std::int64_t squares = larger(Method::squares_at_once(shape), 64);

    const Scratch<T> sums{size};
    sum_over_batch(plan, sums.data(), size, [&](T* total, AxisRange part) {
      std::fill_n(total, size, T{0});
      for_each_few(shape, part, kernel.in, [&](const Layer& layer, std::int64_t first) {
        const std::int64_t area = plan.windows.outputs();
        if (layer.filters > plan.out_channels)
          std::fill_n(layer.out, layer.in.count * area * layer.filters, T{0});
        for (std::int64_t i = 0; i < layer.in.count; ++i) {
          Transposer<T>::run(
              {kernel.grad + ((first + i) * plan.output_size()), plan.out_channels, area, area, 1},
              layer.out + (i * area * layer.filters), layer.filters);
        }
        Gradient::add(layer, total, squares);
      });
    });
    Gradient::finish(sums.data(), plan.in_channels, plan.out_channels, kernel.out);
  }

 private:
  static constexpr int square = 2;
  using Method = WinogradLayer<square>;
  using Gradient = WinogradWeightGradient<square>;

  /// Of one image, with no memory yet.
  static Layer layer_of(const ConvolutionPlan& plan) {
    const std::int64_t channels = plan.in_channels;
    const Images image{
        nullptr,  1, channels, plan.input_size(), plan.windows.columns.inputs * channels,
        channels, 1};
    return {nullptr, image, plan.windows, plan.out_channels, 1, nullptr, {}};
  }

  /// Calls `visit(layer, first)` for runs of images, with their input in place, and room for their
  /// output.
  template <class Visit>
  static void for_each_few(Layer layer, AxisRange images, const T* in, Visit visit) {
    const std::int64_t enough = divide_up(Method::squares_at_once(layer), Method::squares(layer));
    const std::int64_t few = even_part_size(images.size(), enough, 1);
    const std::int64_t size = layer.in.image_stride;
    const std::int64_t area = layer.windows.inputs();
    const Scratch<T> inputs{few * size};
    const Scratch<T> outputs{few * layer.windows.outputs() * layer.filters};
    layer.in.data = inputs.data();
    layer.out = outputs.data();

    for (std::int64_t first = images.begin; first < images.end; first += few) {
      layer.in.count = smaller(few, images.end - first);
      for (std::int64_t i = 0; i < layer.in.count; ++i) {
        Transposer<T>::run({in + ((first + i) * size), layer.in.channels, area, area, 1},
                           inputs.data() + (i * size), layer.in.channels);
      }
      visit(layer, first);
    }
  }

  static void convolve(const ConvolutionPlan& plan, T* out, const T* in, const Filters& filters,
                       const T* bias) {
    Layer shape = layer_of(plan);
    const Scratch<T> packed{Method::packed_size(shape)};
    Method::pack(shape, filters, packed.data());
    shape.weights = packed.data();

    const std::int64_t count = plan.out_channels;
    const Scratch<T> terms{2 * count};
    for (std::int64_t i = 0; i < count; ++i) {
      terms.data()[i] = 1;
      terms.data()[count + i] = bias_at(bias, i);
    }
    shape.epilogue = {terms.data(), terms.data() + count, nullptr};

    parallel_over_batch(plan, plan.batch, [&](std::int64_t begin, std::int64_t end) {
      for_each_few(shape, {begin, end}, in, [&](const Layer& layer, std::int64_t first) {
        Method::run(layer, {});
        const std::int64_t area = plan.windows.outputs();
        for (std::int64_t i = 0; i < layer.in.count; ++i) {
          Transposer<T>::run({layer.out + (i * plan.output_size()), area, count, count, 1},
                             out + ((first + i) * plan.output_size()), area);
        }
      });
    });
  }
};

}  // namespace devsel::detail::cpu
