#pragma once

#include <cstdint>

#include <devsel/backend/cpu/fused/padded_images.hpp>
#include <devsel/backend/cpu/gemm/kernels.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>

namespace devsel::detail::cpu {

enum class WindowRule : std::uint8_t { weighted_sum, maximum };

/// A depthwise convolution, whose weights are packed as [taps, channels], or a max pooling.
template <WindowRule Rule>
class PerChannelLayer {
 public:
  static std::int64_t packed_size(const Layer& layer) { return layer.taps() * layer.filters; }

  static void pack(const Layer& layer, const Filters& filters, float* packed) {
    for (std::int64_t tap = 0; tap < layer.taps(); ++tap) {
      for (std::int64_t filter = 0; filter < layer.filters; ++filter)
        *packed++ = filters.at(filter, 0)[tap];
    }
  }

  static void run(const Layer& given, Chain chain) {
    const ChannelsLast input{given};
    Layer layer = given;
    layer.in = input.images;

    const auto compute = table_for<Kernels>(active_isa()).compute_row;
    const std::int64_t line = layer.windows.columns.outputs * layer.filters;
    parallel_for(layer.in.count * layer.windows.rows.outputs, grain_for(line * layer.taps() / 2),
                 [&](std::int64_t begin, std::int64_t end) {
                   for (std::int64_t row = begin; row < end; ++row) {
                     compute(&layer, row);
                     run_chain(chain, layer.out, row * line, (row + 1) * line);
                   }
                 });
  }

 private:
  struct Kernels {
    void (*compute_row)(const Layer*, std::int64_t);

    template <class Target>
    static constexpr Kernels of() {
      return {&Target::template call<
          &PerChannelLayer::compute_row<typename Target::template Vectors<float>>>};
    }
  };

  /// The taps of an output's window that are not in the padding.
  DEVSEL_ALWAYS_INLINE static AxisRange taps_inside(const SlidingAxis& axis, std::int64_t output) {
    AxisRange taps{0, axis.kernel};
    while (taps.begin < taps.end && axis.input_at(output, taps.begin) < 0) ++taps.begin;
    while (taps.begin < taps.end && axis.input_at(output, taps.end - 1) >= axis.inputs) --taps.end;
    return taps;
  }

  /// A few channels at a time, so that their part of the input's rows stays in the level 1 cache.
  template <class S>
  DEVSEL_ALWAYS_INLINE static void compute_row(const Layer* given, std::int64_t line) {
    constexpr int vectors = S::bytes == 64 ? 4 : 2;
    const Layer layer = *given;
    const SlidingAxis& down = layer.windows.rows;
    const SlidingAxis& across = layer.windows.columns;
    const Row row{line / down.outputs,
                  line % down.outputs,
                  taps_inside(down, line % down.outputs),
                  {across.outputs_inside(0).begin, across.outputs_inside(across.kernel - 1).end},
                  line * across.outputs * layer.filters};

    std::int64_t channel = 0;
    for (; channel + (vectors * S::lanes) <= layer.filters; channel += vectors * S::lanes)
      compute_part<S, vectors>(layer, row, channel);
    for (; vectors > 2 && channel + (2 * S::lanes) <= layer.filters; channel += 2 * S::lanes)
      compute_part<S, 2>(layer, row, channel);
    for (; channel < layer.filters && layer.filters >= S::lanes; channel += S::lanes)
      compute_part<S, 1>(layer, row, smaller(channel, layer.filters - S::lanes));
    for (; channel < layer.filters; ++channel)
      compute_part<Simd<float, sizeof(float)>, 1>(layer, row, channel);
  }

  struct Row {
    std::int64_t image;
    std::int64_t position;
    AxisRange taps;
    AxisRange inner_columns;  ///< Those whose windows have no padding at either side.
    std::int64_t index;
  };

  struct Place {
    const float* window;  ///< The first pixel's first tap that is inside the image.
    const float* weights;
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t index;
  };

  template <class S, int Vectors>
  DEVSEL_ALWAYS_INLINE static void compute_part(const Layer& layer, const Row& row,
                                                std::int64_t channel) {
    constexpr int neighbours =
        Rule == WindowRule::maximum ? 2 : 4;  // They share the loads of their weights.
    const auto& [down, across] = layer.windows;
    for (std::int64_t column = 0; column < across.outputs;) {
      const AxisRange taps = taps_inside(across, column);
      Place place{nullptr, nullptr, taps.size() == 0 ? 0 : row.taps.size(), taps.size(),
                  row.index + (column * layer.filters)};
      if (place.rows > 0) {
        place.window = layer.in.at(row.image, down.input_at(row.position, row.taps.begin),
                                   across.input_at(column, taps.begin));
        if (Rule == WindowRule::weighted_sum)
          place.weights =
              layer.weights + (((row.taps.begin * across.kernel) + taps.begin) * layer.filters);
      }

      if (column >= row.inner_columns.begin && column + neighbours <= row.inner_columns.end) {
        compute_channels<S, neighbours, Vectors>(layer, place, channel);
        column += neighbours;
      } else {
        compute_channels<S, 1, Vectors>(layer, place, channel);
        ++column;
      }
    }
  }

  template <class S, int Pixels, int Vectors>
  DEVSEL_ALWAYS_INLINE static void compute_channels(const Layer& layer, const Place& place,
                                                    std::int64_t channel) {
    using Vector = typename S::Vector;
    const auto& [down, across] = layer.windows;
    const std::int64_t pixel_step = across.stride * layer.in.column_stride;

    Vector sums[Pixels * Vectors];
    DEVSEL_UNROLL
    for (Vector& sum : sums)
      sum = Vector{} - (Rule == WindowRule::maximum ? math::infinity<float> : 0);

    // These sums show whether there was a NaN. GCC would not vectorise a test for one here.
    [[maybe_unused]] Vector negatives[Pixels * Vectors] = {};
    [[maybe_unused]] const Vector zero{};

    for (std::int64_t y = 0; y < place.rows; ++y) {
      for (std::int64_t x = 0; x < place.columns; ++x) {
        const float* in = place.window + (y * down.dilation * layer.in.row_stride) +
                          (x * across.dilation * layer.in.column_stride) + channel;
        DEVSEL_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          [[maybe_unused]] Vector weight;
          if constexpr (Rule == WindowRule::weighted_sum)
            S::load(weight, place.weights + (((y * across.kernel) + x) * layer.filters) + channel +
                                (v * S::lanes));
          DEVSEL_UNROLL
          for (int pixel = 0; pixel < Pixels; ++pixel) {
            Vector& sum = sums[(pixel * Vectors) + v];
            Vector value;
            S::load(value, in + (pixel * pixel_step) + (v * S::lanes));
            if constexpr (Rule == WindowRule::weighted_sum) {
              sum += weight * value;
            } else {
              sum = value > sum ? value : sum;
              negatives[(pixel * Vectors) + v] += zero < value ? zero : value;
            }
          }
        }
      }
    }

    DEVSEL_UNROLL
    for (int i = 0; i < Pixels * Vectors; ++i) {
      const std::int64_t own = channel + (i % Vectors * S::lanes);
      if constexpr (Rule == WindowRule::maximum)
        sums[i] += zero > negatives[i] ? zero : negatives[i];
      layer.epilogue.store<S>(layer.out, place.index + (i / Vectors * layer.filters) + own, own,
                              sums[i]);
    }
  }
};

}  // namespace devsel::detail::cpu
