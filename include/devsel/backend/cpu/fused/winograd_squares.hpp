#pragma once

#include <cstdint>

#include <devsel/backend/cpu/fused/panel_tile.hpp>
#include <devsel/backend/cpu/fused/winograd_transforms.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

namespace devsel::detail::cpu {

/// How a 3x3 convolution's outputs divide into squares of M x M, and the transform of their inputs.
template <int M>
class WinogradSquares {
 public:
  static constexpr std::int64_t side = M + 2;
  static constexpr std::int64_t points = side * side;

  static std::int64_t squares(const Layer& layer) {
    return layer.in.count * divide_up(layer.windows.rows.outputs, M) *
           divide_up(layer.windows.columns.outputs, M);
  }

 protected:
  using Axis = WinogradAxis<M>;

  /// A square's first output.
  struct Corner {
    std::int64_t image;
    std::int64_t row;
    std::int64_t column;
  };

  DEVSEL_ALWAYS_INLINE static Corner corner_of(const Layer& layer, std::int64_t square) {
    const std::int64_t across = divide_up(layer.windows.columns.outputs, M);
    const std::int64_t down = divide_up(layer.windows.rows.outputs, M);
    return {square / across / down, square / across % down * M, square % across * M};
  }

  /// An odd number of cache lines, so that the points of a square do not compete for one set.
  static std::int64_t plane_size(std::int64_t rows, std::int64_t columns) {
    return round_up(rows * columns, 32) + 16;
  }

  /// Writes a plane for each point, in which each square has a row of `stride` values.
  static void transform_inputs(const Layer& layer, AxisRange block, float* to,
                               std::int64_t stride) {
    const auto transform = table_for<InputKernel>(active_isa()).transform;
    const std::int64_t plane = plane_size(block.size(), stride);
    parallel_for(block.size(), grain_for(2 * points * stride),
                 [&](std::int64_t begin, std::int64_t end) {
                   for (std::int64_t i = begin; i < end; ++i)
                     transform(&layer, block.begin + i, to + (i * stride), plane);
                 });
  }

 private:
  struct InputKernel {
    void (*transform)(const Layer*, std::int64_t square, float* to, std::int64_t plane);

    template <class Target>
    static constexpr InputKernel of() {
      using S = typename Target::template Vectors<float>;
      return {&Target::template call<&WinogradSquares::transform_input<S>>};
    }
  };

  template <class S>
  DEVSEL_ALWAYS_INLINE static void transform_input(const Layer* given, std::int64_t square,
                                                   float* to, std::int64_t plane) {
    using Vector = typename S::Vector;
    const Layer& layer = *given;
    const Corner corner = corner_of(layer, square);
    const float* pixels[side][side];
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const std::int64_t row = layer.windows.rows.input_at(corner.row, y);
        const std::int64_t column = layer.windows.columns.input_at(corner.column, x);
        const bool is_inside =
            layer.windows.rows.contains(row) && layer.windows.columns.contains(column);
        pixels[y][x] = is_inside ? layer.in.at(corner.image, row, column) : nullptr;
      }
    }

    const std::int64_t channels = layer.in.channels;
    for (std::int64_t next = 0; next < channels; next += S::lanes) {
      const std::int64_t channel = smaller(next, channels - S::lanes);
      Vector half[side][side];
      for (int y = 0; y < side; ++y) {
        Vector line[side];
        DEVSEL_UNROLL
        for (int x = 0; x < side; ++x)
          S::load(line[x], pixels[y][x] != nullptr ? pixels[y][x] + channel : no_addend<float>);
        Axis::input(line, half[y]);
      }
      for (int x = 0; x < side; ++x) {
        Vector line[side];
        Vector whole[side];
        DEVSEL_UNROLL
        for (int y = 0; y < side; ++y) line[y] = half[y][x];
        Axis::input(line, whole);
        DEVSEL_UNROLL
        for (int y = 0; y < side; ++y)
          S::store(to + (((y * side) + x) * plane) + channel, whole[y]);
      }
    }
  }
};

}  // namespace devsel::detail::cpu
