#pragma once

// The product that a convolution and its input's gradient share: a few weights for each channel of
// the result, times shifted views of padded planes.

#include <cstdint>
#include <vector>

#include <devsel/backend/common/window.hpp>
#include <devsel/backend/cpu/gemm/kernels.hpp>
#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/convolution/cpu/batch.hpp>

namespace devsel::detail::cpu {

/// For each channel of each group, and each position, the sum over `steps` of weights[step.a] *
/// planes[position + step.b]. The offsets count from that channel's first weight and that group's
/// first plane.
template <class T>
struct ShiftedProduct {
  std::int64_t groups;
  std::int64_t channels;  ///< In a group.
  AxisRange positions;
  std::vector<TileStep> steps;
  const T* weights;
  std::int64_t weights_per_channel;
  std::int64_t weights_per_group;
  std::int64_t planes_per_group;
  std::int64_t plane_size;

  /// Copies the weights into `packed`, in the order of the steps, and reads them from there.
  /// Weights that are far apart compete for the same cache sets.
  void pack_weights(T* packed) {
    parallel_for(groups * channels, grain_for(depth()), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t row = begin; row < end; ++row) {
        const T* from = weights + (row / channels * weights_per_group);
        from += row % channels * weights_per_channel;
        T* to = packed + (row * depth());
        for (const TileStep step : steps) *to++ = from[step.a];
      }
    });

    std::int64_t next = 0;
    for (TileStep& step : steps) step.a = next++;
    weights = packed;
    weights_per_channel = depth();
    weights_per_group = channels * depth();
  }

  std::int64_t depth() const { return static_cast<std::int64_t>(steps.size()); }

  /// Calls `deliver(channel, band, sums)` with the results, one band (range of positions) at a
  /// time. The bands cover each channel once.
  template <class Deliver>
  void run(const T* planes, Isa isa, Deliver deliver) const {
    if (positions.size() == 0) return;

    const auto& kernels = table_for<TileKernels<IndirectTile<T>>>(isa);
    const std::int64_t width = band_width(kernels.width);
    const std::int64_t bands = divide_up(positions.size(), width);
    const std::int64_t strips = divide_up(channels, tile_rows);
    const std::int64_t work = tile_rows * width * depth() / products_per_element;

    parallel_for(
        groups * bands * strips, grain_for(work), [&](std::int64_t item, std::int64_t end) {
          alignas(cache_line_bytes) T sums[tile_rows][row_capacity];
          for (; item < end; ++item) {
            const std::int64_t group = item / strips / bands;
            const std::int64_t first = positions.begin + (item / strips % bands * width);
            const AxisRange band{first, smaller(first + width, positions.end)};
            const std::int64_t top = strip_start(item % strips, strips);
            const std::int64_t rows = strip_start((item % strips) + 1, strips) - top;

            sum_strip(kernels, weights + (group * weights_per_group) + (top * weights_per_channel),
                      rows, planes + (group * planes_per_group * plane_size) + first, band.size(),
                      sums);
            for (std::int64_t row = 0; row < rows; ++row) {
              deliver((group * channels) + top + row, band, sums[row]);
            }
          }
        });
  }

 private:
  static constexpr std::int64_t size = sizeof(T);
  static constexpr std::int64_t max_band = 4096 / size;
  static constexpr std::int64_t row_capacity = max_band + (cache_line_bytes / size);

  /// The strips have similar heights, since a short last one would have too few independent sums to
  /// keep the CPU busy. The kernels' heights are even.
  std::int64_t strip_start(std::int64_t strip, std::int64_t strips) const {
    return smaller(strip * divide_up(channels, 2) / strips * 2, channels);
  }

  /// Chosen so that one band of every plane stays in the L2 cache while each strip of channels is
  /// computed from it.
  std::int64_t band_width(std::int64_t tile_width) const {
    const std::int64_t fitting = level2_cache_bytes() / 2 / size / larger(planes_per_group, 1);
    const std::int64_t limit = round_down(smaller(fitting, max_band), tile_width);
    return even_part_size(positions.size(), larger(limit, tile_width), tile_width);
  }

  void sum_strip(const TileKernels<IndirectTile<T>>& kernels, const T* a, std::int64_t rows,
                 const T* b, std::int64_t columns, T (&sums)[tile_rows][row_capacity]) const {
    if (steps.empty()) {
      __builtin_memset(sums, 0, sizeof(sums));
      return;
    }

    IndirectTile<T> tile{
        {rows, depth(), no_addend<T>, 0, nullptr, row_capacity}, a, {}, b, steps.data()};
    for (int row = 0; row < tile_rows; ++row) tile.a_rows[row] = row * weights_per_channel;

    // The last tiles have similar widths, as the strips have similar heights.
    std::int64_t left = 0;
    for (std::int64_t tiles = divide_up(columns, kernels.width); tiles > 0; --tiles) {
      const bool is_full = tiles > max_tile_vectors;  // This saves most tiles a division.
      const std::int64_t width =
          is_full ? kernels.width : round_up(divide_up(columns - left, tiles), kernels.lanes);
      tile.b = b + left;
      tile.out = sums[0] + left;
      kernels.covering(rows, width)(tile);
      left += width;
    }
  }
};

}  // namespace devsel::detail::cpu
