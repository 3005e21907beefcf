#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cpu/fused/padded_images.hpp>
#include <devsel/backend/cpu/fused/panel_tile.hpp>
#include <devsel/backend/cpu/fused/winograd_squares.hpp>

namespace devsel::detail::cpu {

/// A 3x3 convolution in squares of M x M outputs. Each point of a transformed square is a matrix
/// product over the channels. The weights are packed by panel, by point and then by channel.
template <int M>
class WinogradLayer : public WinogradSquares<M> {
  using Squares = WinogradSquares<M>;

 public:
  using Squares::points;
  using Squares::side;
  using Squares::squares;

  static bool suits(const Layer& layer) {
    const auto is_plain = [](const SlidingAxis& axis) {
      return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1;
    };
    const std::int64_t lanes = panel_kernels().lanes;
    return is_plain(layer.windows.rows) && is_plain(layer.windows.columns) && layer.groups == 1 &&
           layer.in.channels >= lanes && layer.filters >= lanes;
  }

  /// As many as keep their transforms in the cache, but enough to pay for reading the weights.
  static std::int64_t squares_at_once(const Layer& layer) {
    const std::int64_t bytes =
        points * (layer.in.channels + panel_kernels().width) * std::int64_t{sizeof(float)};
    const bool weights_stay =
        packed_size(layer) * std::int64_t{sizeof(float)} <= level2_cache_bytes() / 2;
    return std::clamp<std::int64_t>(level2_cache_bytes() / (weights_stay ? 4 : 2) / bytes,
                                    weights_stay ? 12 : 64, 128);
  }

  static std::int64_t packed_size(const Layer& layer) {
    return points * layer.in.channels * panel_kernels().padded(layer.filters);
  }

  static void pack(const Layer& layer, const Filters& filters, float* packed) {
    const PanelKernels& kernels = panel_kernels();
    const std::int64_t channels = layer.in.channels;
    for (std::int64_t left = 0; left < layer.filters; left += kernels.width) {
      const std::int64_t columns = smaller(kernels.width, layer.filters - left);
      const std::int64_t width = kernels.padded(columns);
      for (std::int64_t channel = 0; channel < channels; ++channel) {
        constexpr std::int64_t most = max_tile_width<float>;
        float taps[9 * most] = {};
        float half[side * 3 * most];
        float whole[points * most];
        for (std::int64_t i = 0; i < columns; ++i) {
          for (int tap = 0; tap < 9; ++tap)
            taps[(tap * most) + i] = filters.at(left + i, channel)[tap];
        }
        for (std::int64_t i = 0; i < 3 * most; ++i)
          Axis::filter(taps + i, 3 * most, half + i, 3 * most);
        for (std::int64_t y = 0; y < side; ++y) {
          for (std::int64_t i = 0; i < most; ++i)
            Axis::filter(half + (y * 3 * most) + i, most, whole + (y * side * most) + i, most);
        }
        for (int point = 0; point < points; ++point)
          std::copy_n(whole + (point * most), width,
                      packed + (((point * channels) + channel) * width));
      }
      packed += points * channels * width;
    }
  }

  static void run(const Layer& given, Chain chain) {
    const ChannelsLast input{given};
    Layer layer = given;
    layer.in = input.images;

    // If the squares are too few to share, the threads share the steps of each block.
    const std::int64_t at_once = squares_at_once(layer);
    parallel_for(squares(layer), at_once * 3 / 4, [&](std::int64_t begin, std::int64_t end) {
      const std::int64_t size = even_part_size(end - begin, at_once, 1);
      const Scratch<float> room{points * plane_size(size, layer.in.channels)};
      for (std::int64_t first = begin; first < end; first += size)
        compute_block(layer, {first, smaller(first + size, end)}, room.data());
    });

    if (chain.empty()) return;
    parallel_for(
        layer.in.count * layer.windows.outputs() * layer.filters, elements_per_thread,
        [&](std::int64_t begin, std::int64_t end) { run_chain(chain, layer.out, begin, end); });
  }

 private:
  using Squares::corner_of;
  using Squares::plane_size;
  using Axis = WinogradAxis<M>;
  using Corner = typename Squares::Corner;

  struct Kernels {
    void (*transform_output)(const Layer*, std::int64_t square, const float* from,
                             std::int64_t plane, AxisRange filters);

    template <class Target>
    static constexpr Kernels of() {
      using S = typename Target::template Vectors<float>;
      return {&Target::template call<&WinogradLayer::transform_output<S>>};
    }
  };

  static void compute_block(const Layer& layer, AxisRange block, float* inputs) {
    const auto& transforms = table_for<Kernels>(active_isa());
    const PanelKernels& kernels = panel_kernels();
    const std::int64_t channels = layer.in.channels;
    const std::int64_t count = block.size();
    const std::int64_t input_plane = plane_size(count, channels);
    Squares::transform_inputs(layer, block, inputs, channels);

    parallel_for(
        divide_up(layer.filters, kernels.width), 1, [&](std::int64_t begin, std::int64_t end) {
          const std::int64_t plane = plane_size(count, kernels.width);
          const Scratch<float> sums{points * plane};
          PanelTile tile;
          tile.length = channels;
          tile.epilogue = Epilogue::none();
          tile.out_stride = kernels.width;

          for (std::int64_t left = begin * kernels.width; left < end * kernels.width;
               left += kernels.width) {
            const AxisRange filters{left, smaller(left + kernels.width, layer.filters)};
            const std::int64_t width = kernels.padded(filters.size());
            for (int point = 0; point < points; ++point) {
              tile.b = layer.weights + (((left * points) + (point * width)) * channels);
              tile.fetch_in_halves(tile.b + (channels * width), channels * width,
                                   divide_up(count, tile_rows));
              for (std::int64_t top = 0, rows = 0; top < count; top += rows) {
                rows = next_tile_height(count - top);
                for (std::int64_t row = 0; row < rows; ++row)
                  tile.a[row] = inputs + (point * input_plane) + ((top + row) * channels);
                tile.out = sums.data() + (point * plane) + (top * kernels.width);
                kernels.multiply(tile, rows, width);
              }
            }
            for (std::int64_t i = 0; i < count; ++i)
              transforms.transform_output(&layer, block.begin + i,
                                          sums.data() + (i * kernels.width), plane, filters);
          }
        });
  }

  template <class S>
  DEVSEL_ALWAYS_INLINE static void transform_output(const Layer* given, std::int64_t square,
                                                    const float* from, std::int64_t plane,
                                                    AxisRange filters) {
    const Corner corner = corner_of(*given, square);
    std::int64_t filter = filters.begin;
    for (; filter + S::lanes <= filters.end; filter += S::lanes)
      transform_filters<S>(*given, corner, from + (filter - filters.begin), plane, filter);
    for (; filter < filters.end; ++filter)
      transform_filters<Simd<float, sizeof(float)>>(*given, corner, from + (filter - filters.begin),
                                                    plane, filter);
  }

  template <class S>
  DEVSEL_ALWAYS_INLINE static void transform_filters(const Layer& layer, const Corner& corner,
                                                     const float* from, std::int64_t plane,
                                                     std::int64_t filter) {
    using Vector = typename S::Vector;
    Vector half[side][M];
    for (int x = 0; x < side; ++x) {
      Vector line[side];
      DEVSEL_UNROLL
      for (int y = 0; y < side; ++y) S::load(line[y], from + (((y * side) + x) * plane));
      Axis::output(line, half[x]);
    }

    const Epilogue epilogue = layer.epilogue;
    float* const out = layer.out;
    const std::int64_t stride = layer.filters;
    const std::int64_t height = layer.windows.rows.outputs;
    const std::int64_t width = layer.windows.columns.outputs;
    for (int y = 0; y < M && corner.row + y < height; ++y) {
      Vector line[side];
      Vector whole[M];
      DEVSEL_UNROLL
      for (int x = 0; x < side; ++x) line[x] = half[x][y];
      Axis::output(line, whole);

      const std::int64_t pixel =
          (((corner.image * height) + corner.row + y) * width) + corner.column;
      DEVSEL_UNROLL
      for (int x = 0; x < M; ++x) {
        if (corner.column + x < width)
          epilogue.store<S>(out, ((pixel + x) * stride) + filter, filter, whole[x]);
      }
    }
  }
};

}  // namespace devsel::detail::cpu
