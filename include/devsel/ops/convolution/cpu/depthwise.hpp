#pragma once

// A depthwise convolution has one filter for each channel. Each pass takes one channel of one image
// at a time, whose padded copy stays in the cache.

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>

#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/convolution/cpu/batch.hpp>
#include <devsel/ops/convolution/cpu/plane_filter.hpp>
#include <devsel/ops/convolution/cpu/planes.hpp>
#include <devsel/ops/convolution/kernel.hpp>

namespace devsel::detail::cpu {

inline bool is_depthwise(const ConvolutionPlan& plan) {
  return plan.groups > 1 && plan.in_channels == plan.groups && plan.out_channels == plan.groups;
}

/// The work for one channel of one image, in elements of an elementwise op.
inline std::int64_t depthwise_work(const ConvolutionPlan& plan) {
  return plan.windows.inputs() + (plan.taps() * plan.windows.outputs() / products_per_element);
}

/// The index of a tap, counting row by row, given its index counting column by column.
inline std::size_t tap_by_columns(const ConvolutionPlan& plan, std::int64_t index) {
  const auto& [rows, columns] = plan.windows;
  return static_cast<std::size_t>((index % rows.kernel * columns.kernel) + (index / rows.kernel));
}

template <class T>
void convolve_depthwise(const Convolve<T>& kernel, const PlaneLayout& layout, Isa isa) {
  const ConvolutionPlan& plan = kernel.plan;
  const auto& kernels = table_for<PlaneKernels<T>>(isa);

  PlaneFilter<T> filter{layout.outputs, kernels.lanes};
  const Table<std::int64_t> offsets = layout.tap_offsets(1);
  for (std::int64_t i = 0; i < plan.taps(); ++i) {
    const std::size_t tap = tap_by_columns(plan, i);
    filter.add_tap(static_cast<std::int64_t>(tap), offsets[tap]);
  }

  const std::int64_t grain = grain_for(depthwise_work(plan));
  parallel_for(plan.batch * plan.groups, grain, [&](std::int64_t begin, std::int64_t end) {
    const auto planes = Scratch<T>::zeroed(layout.channel_size() + filter.overrun());
    const Scratch<T> sums{filter.positions.size() + filter.overrun()};

    for (std::int64_t item = begin; item < end; ++item) {
      const std::int64_t channel = item % plan.groups;
      layout.spread(planes.data(), kernel.in + (item * plan.windows.inputs()));
      kernels.filter(filter, sums.data(), planes.data(), kernel.weight + (channel * plan.taps()));
      layout.outputs.collect(kernel.out + (item * plan.windows.outputs()), filter.positions,
                             sums.data(), bias_at(kernel.bias, channel));
    }
  });
}

/// For each plane of the input, the taps that read it, shifted in the opposite direction.
template <class T>
Table<PlaneFilter<T>> reversed_filters(const ConvolutionPlan& plan, const PlaneLayout& layout,
                                       std::int64_t lanes) {
  Table<PlaneFilter<T>> filters;
  filters.reserve(layout.inputs.size());
  for (const PlaneMap& map : layout.inputs) filters.emplace_back(map, lanes);

  for (std::int64_t i = plan.taps() - 1; i >= 0; --i) {
    const std::size_t tap = tap_by_columns(plan, i);
    const auto [plane, shift] = layout.taps[tap];
    filters[static_cast<std::size_t>(plane)].add_tap(static_cast<std::int64_t>(tap), -shift);
  }
  return filters;
}

template <class T>
void convolve_depthwise(const ConvolveInputGradient<T>& kernel, const PlaneLayout& layout,
                        Isa isa) {
  const ConvolutionPlan& plan = kernel.plan;
  const auto& kernels = table_for<PlaneKernels<T>>(isa);
  const Table<PlaneFilter<T>> filters = reversed_filters<T>(plan, layout, kernels.lanes);

  std::int64_t room = 0;
  for (const PlaneFilter<T>& filter : filters) {
    room = larger(room, layout.plane_size + filter.overrun());
  }

  const std::int64_t grain = grain_for(depthwise_work(plan));
  parallel_for(plan.batch * plan.groups, grain, [&](std::int64_t begin, std::int64_t end) {
    const auto padded = Scratch<T>::zeroed(layout.longest_shift + room);
    const Scratch<T> sums{room};
    T* grad = padded.data() + layout.longest_shift;

    for (std::int64_t item = begin; item < end; ++item) {
      const std::int64_t channel = item % plan.groups;
      const T bias = bias_at(kernel.bias, channel);
      T* out = kernel.out + (item * plan.windows.inputs());

      layout.outputs.spread(grad, kernel.grad + (item * plan.windows.outputs()));
      layout.prepare_to_collect(out, plan.windows.inputs(), bias);
      for (std::size_t plane = 0; plane < filters.size(); ++plane) {
        kernels.filter(filters[plane], sums.data(), grad, kernel.weight + (channel * plan.taps()));
        layout.collect(out, plane, filters[plane].positions, sums.data(), bias);
      }
    }
  });
}

/// One thread takes the whole batch for a channel, so the order of the sums is fixed.
template <class T>
void convolve_depthwise(const ConvolveWeightGradient<T>& kernel, const PlaneLayout& layout,
                        Isa isa) {
  constexpr std::int64_t band = 4096;  // Positions at a time, which stay in cache across the taps.
  const ConvolutionPlan& plan = kernel.plan;
  const auto& kernels = table_for<PlaneKernels<T>>(isa);
  const std::int64_t size = layout.outputs.positions().size();

  const std::int64_t padded_taps = divide_up(plan.taps(), correlated_taps) * correlated_taps;
  Table<std::int64_t> offsets = layout.tap_offsets(1);
  while (std::cmp_less(offsets.size(), padded_taps)) offsets.push_back(0);

  const std::int64_t grain = grain_for(plan.batch * depthwise_work(plan));
  parallel_for(plan.groups, grain, [&](std::int64_t begin, std::int64_t end) {
    const auto planes = Scratch<T>::zeroed(layout.channel_size() + layout.line);
    const auto grad = Scratch<T>::zeroed(size + layout.line);
    const Scratch<T> totals{padded_taps * kernels.lanes};

    for (std::int64_t channel = begin; channel < end; ++channel) {
      for (std::int64_t i = 0; i < padded_taps * kernels.lanes; ++i) totals.data()[i] = 0;

      for (std::int64_t item = channel; item < plan.batch * plan.groups; item += plan.groups) {
        layout.spread(planes.data(), kernel.in + (item * plan.windows.inputs()));
        layout.outputs.spread(grad.data(), kernel.grad + (item * plan.windows.outputs()));
        for (std::int64_t first = 0; first < size; first += band) {
          for (std::int64_t tap = 0; tap < padded_taps; tap += correlated_taps) {
            kernels.correlate(totals.data() + (tap * kernels.lanes), grad.data(), planes.data(),
                              offsets.data() + tap, {first, smaller(first + band, size)});
          }
        }
      }

      for (std::int64_t tap = 0; tap < plan.taps(); ++tap) {
        const T* lanes = totals.data() + (tap * kernels.lanes);
        kernel.out[(channel * plan.taps()) + tap] =
            std::accumulate(lanes, lanes + kernels.lanes, T{0});
      }
    }
  });
}

}  // namespace devsel::detail::cpu
