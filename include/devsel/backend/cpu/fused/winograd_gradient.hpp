#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cpu/fused/winograd_squares.hpp>
#include <devsel/backend/cpu/scratch.hpp>

namespace devsel::detail::cpu {

/// The gradient of a 3x3 convolution's weights. It is summed as that of their transforms,
/// [points, channels, padded filters], where each point is a matrix product over the squares.
template <int M>
class WinogradWeightGradient : WinogradSquares<M> {
  using Squares = WinogradSquares<M>;
  using Axis = WinogradAxis<M>;
  using Squares::plane_size;
  using Squares::points;
  using Squares::side;

 public:
  /// Adds to `total`. `layer.out` is the output's gradient, and `layer.filters` fills whole
  /// vectors.
  static void add(const Layer& layer, float* total, std::int64_t squares_at_once) {
    const std::int64_t count = Squares::squares(layer);
    const std::int64_t size = even_part_size(count, squares_at_once, 1);
    // The tiles read down the columns, so the rows must not fall into one cache set.
    const std::int64_t stride = plane_size(1, layer.in.channels);
    const Scratch<float> inputs{points * plane_size(size, stride)};

    for (std::int64_t first = 0; first < count; first += size) {
      const AxisRange block{first, smaller(first + size, count)};
      Squares::transform_inputs(layer, block, inputs.data(), stride);
      const std::int64_t width = panel_kernels().width;
      parallel_for(divide_up(layer.filters, width), 1, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t left = begin * width; left < end * width; left += width)
          add_panel(layer, block, {left, smaller(left + width, layer.filters)}, inputs.data(),
                    stride, total);
      });
    }
  }

  /// Writes out[filters, channels, 3, 3].
  static void finish(const float* total, std::int64_t channels, std::int64_t filters, float* out) {
    const std::int64_t row = panel_kernels().padded(filters);
    const std::int64_t plane = channels * row;
    parallel_for(channels, grain_for(points * filters), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t channel = begin; channel < end; ++channel) {
        for (std::int64_t filter = 0; filter < filters; ++filter) {
          const float* sums = total + (channel * row) + filter;
          float* taps = out + (((filter * channels) + channel) * 9);
          float half[side * 3];
          for (std::int64_t y = 0; y < side; ++y)
            Axis::filter_gradient(sums + (y * side * plane), plane, half + (y * 3), 1);
          for (int x = 0; x < 3; ++x) Axis::filter_gradient(half + x, 3, taps + x, 3);
        }
      }
    });
  }

 private:
  struct Kernel {
    void (*transform)(const Layer*, std::int64_t square, AxisRange filters, float* to,
                      std::int64_t plane);

    template <class Target>
    static constexpr Kernel of() {
      using S = typename Target::template Vectors<float>;
      return {&Target::template call<&WinogradWeightGradient::transform_gradient<S>>};
    }
  };

  static void add_panel(const Layer& layer, AxisRange block, AxisRange filters, const float* inputs,
                        std::int64_t stride, float* total) {
    const auto transform = table_for<Kernel>(active_isa()).transform;
    const std::int64_t count = block.size();
    const std::int64_t plane = plane_size(count, filters.size());
    const Scratch<float> grads{points * plane};
    for (std::int64_t i = 0; i < count; ++i)
      transform(&layer, block.begin + i, filters, grads.data() + (i * filters.size()), plane);

    const PanelKernels& kernels = panel_kernels();
    const std::int64_t channels = layer.in.channels;
    PanelTile tile;
    tile.runs = count;
    tile.run_stride = stride;
    tile.length = 1;
    tile.epilogue = Epilogue::none();
    tile.out_stride = layer.filters;
    for (std::int64_t point = 0; point < points; ++point) {
      tile.b = grads.data() + (point * plane);
      for (std::int64_t top = 0, rows = 0; top < channels; top += rows) {
        rows = next_tile_height(channels - top);
        for (std::int64_t row = 0; row < rows; ++row)
          tile.a[row] = inputs + (point * plane_size(count, stride)) + top + row;
        tile.earlier = tile.out =
            total + (((point * channels) + top) * layer.filters) + filters.begin;
        kernels.multiply(tile, rows, filters.size());
      }
    }
  }

  template <class S>
  DEVSEL_ALWAYS_INLINE static void transform_gradient(const Layer* given, std::int64_t square,
                                                      AxisRange filters, float* to,
                                                      std::int64_t plane) {
    using Vector = typename S::Vector;
    const Layer& layer = *given;
    const auto [image, top, left] = Squares::corner_of(layer, square);
    const std::int64_t height = layer.windows.rows.outputs;
    const std::int64_t width = layer.windows.columns.outputs;
    const std::int64_t stride = layer.filters;
    const float* corner = layer.out + (((((image * height) + top) * width) + left) * stride);

    for (std::int64_t filter = filters.begin; filter < filters.end; filter += S::lanes) {
      Vector half[M][side];
      DEVSEL_UNROLL
      for (int y = 0; y < M; ++y) {
        Vector line[M];
        DEVSEL_UNROLL
        for (int x = 0; x < M; ++x) {
          const bool is_inside = top + y < height && left + x < width;
          S::load(line[x],
                  is_inside ? corner + (((y * width) + x) * stride) + filter : no_addend<float>);
        }
        Axis::output_gradient(line, half[y]);
      }
      DEVSEL_UNROLL
      for (int x = 0; x < side; ++x) {
        Vector line[M];
        Vector whole[side];
        DEVSEL_UNROLL
        for (int y = 0; y < M; ++y) line[y] = half[y][x];
        Axis::output_gradient(line, whole);
        DEVSEL_UNROLL
        for (int y = 0; y < side; ++y)
          S::store(to + (((y * side) + x) * plane) + filter - filters.begin, whole[y]);
      }
    }
  }
};

}  // namespace devsel::detail::cpu
