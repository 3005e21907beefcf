#pragma once

// A convolution and its input's gradient, with the patches read in place from padded planes.

#include <cstddef>
#include <cstdint>
#include <utility>

#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/ops/convolution/cpu/batch.hpp>
#include <devsel/ops/convolution/cpu/padded_image.hpp>
#include <devsel/ops/convolution/cpu/planes.hpp>
#include <devsel/ops/convolution/cpu/product.hpp>
#include <devsel/ops/convolution/kernel.hpp>

namespace devsel::detail::cpu {

template <class T>
ShiftedProduct<T> forward_product(const Convolve<T>& kernel, const PlaneLayout& layout) {
  const ConvolutionPlan& plan = kernel.plan;
  Table<TileStep> steps;
  steps.reserve(static_cast<std::size_t>(plan.group_depth()));
  for (const std::int64_t offset : layout.tap_offsets(plan.group_channels())) {
    steps.push_back({static_cast<std::int64_t>(steps.size()), offset});
  }

  return {.groups = plan.groups,
          .channels = plan.group_filters(),
          .positions = layout.outputs.positions(),
          .steps = std::move(steps),
          .weights = kernel.weight,
          .weights_per_channel = plan.group_depth(),
          .weights_per_group = plan.group_filters() * plan.group_depth(),
          .planes_per_group = plan.group_channels() * layout.channel_size() / layout.plane_size,
          .plane_size = layout.plane_size};
}

template <class T>
void convolve_direct(const Convolve<T>& kernel, const PlaneLayout& layout, Isa isa) {
  const ConvolutionPlan& plan = kernel.plan;
  const ShiftedProduct<T> product = forward_product(kernel, layout);

  parallel_over_batch(plan, plan.batch, [&](std::int64_t begin, std::int64_t end) {
    const PaddedImage<T> padded{plan, layout};
    for (std::int64_t image = begin; image < end; ++image) {
      const T* planes = padded.load(kernel.in + (image * plan.input_size()));
      if (product.fills_tiles() && product.positions.size() == plan.windows.outputs()) {
        product.run_into(kernel.out + (image * plan.output_size()), planes, kernel.bias, isa);
        continue;
      }
      const auto deliver = [&](std::int64_t filter, AxisRange band, const T* sums) {
        T* out = kernel.out + (image * plan.output_size()) + (filter * plan.windows.outputs());
        layout.outputs.collect(out, band, sums, bias_at(kernel.bias, filter));
      };
      product.run(planes, isa, deliver);
    }
  });
}

/// The product that gives the input gradient for one plane of each channel: the weights of the taps
/// that read that plane, times the output gradient shifted in the opposite direction.
template <class T>
ShiftedProduct<T> backward_product(const ConvolveInputGradient<T>& kernel,
                                   const PlaneLayout& layout, std::size_t plane) {
  const ConvolutionPlan& plan = kernel.plan;
  Table<TileStep> own_taps;
  std::int64_t weight = 0;
  for (const PlaneLayout::Tap tap : layout.taps) {
    if (std::cmp_equal(tap.plane, plane)) own_taps.push_back({weight, -tap.shift});
    ++weight;
  }

  Table<TileStep> steps;
  for (std::int64_t filter = 0; filter < plan.group_filters(); ++filter) {
    for (const auto [a, b] : own_taps) {
      steps.push_back({(filter * plan.group_depth()) + a, (filter * layout.plane_size) + b});
    }
  }

  return {.groups = plan.groups,
          .channels = plan.group_channels(),
          .positions = layout.inputs[plane].positions(),
          .steps = std::move(steps),
          .weights = kernel.weight,
          .weights_per_channel = plan.taps(),
          .weights_per_group = plan.group_filters() * plan.group_depth(),
          .planes_per_group = plan.group_filters(),
          .plane_size = layout.plane_size};
}

template <class T>
void convolve_direct(const ConvolveInputGradient<T>& kernel, const PlaneLayout& layout, Isa isa) {
  const ConvolutionPlan& plan = kernel.plan;
  Table<ShiftedProduct<T>> products;
  products.reserve(layout.inputs.size());
  for (std::size_t plane = 0; plane < layout.inputs.size(); ++plane) {
    products.push_back(backward_product(kernel, layout, plane));
  }

  constexpr std::int64_t uses_to_repay_packing = 512;
  const bool packs = plan.batch * plan.windows.outputs() >= uses_to_repay_packing;
  const Scratch<T> packed{packs ? plan.weight_size() : 0};
  if (packs) {
    T* next = packed.data();
    for (ShiftedProduct<T>& product : products) {
      product.pack_weights(next);
      next += plan.in_channels * product.depth();
    }
  }

  parallel_over_batch(plan, plan.batch, [&](std::int64_t begin, std::int64_t end) {
    // A negative shift reads the end of the previous plane, which holds only zeros. The first plane
    // needs `lead` zeros before it.
    const std::int64_t lead = round_up(layout.longest_shift, layout.line);
    const auto room =
        Scratch<T>::zeroed(lead + (plan.out_channels * layout.plane_size) + layout.line);
    T* grads = room.data() + lead;

    for (std::int64_t image = begin; image < end; ++image) {
      const T* grad = kernel.grad + (image * plan.output_size());
      for (std::int64_t filter = 0; filter < plan.out_channels; ++filter) {
        layout.outputs.spread(grads + (filter * layout.plane_size),
                              grad + (filter * plan.windows.outputs()));
      }

      T* out = kernel.out + (image * plan.input_size());
      const std::int64_t area = plan.windows.inputs();
      for (std::int64_t channel = 0; channel < plan.in_channels; ++channel) {
        layout.prepare_to_collect(out + (channel * area), area, bias_at(kernel.bias, channel));
      }
      for (std::size_t plane = 0; plane < products.size(); ++plane) {
        products[plane].run(grads, isa, [&](std::int64_t channel, AxisRange band, const T* sums) {
          layout.collect(out + (channel * area), plane, band, sums, bias_at(kernel.bias, channel));
        });
      }
    }
  });
}

}  // namespace devsel::detail::cpu
