#pragma once

// The product that a convolution and its input's gradient share: a few weights for each channel of
// the result, times shifted views of padded planes.

#include <cstdint>

#include <devsel/backend/common/window.hpp>
#include <devsel/backend/cpu/gemm/kernels.hpp>
#include <devsel/backend/cpu/scratch.hpp>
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
  Table<TileStep> steps;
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
    const auto& kernels = table_for<Kernels>(isa);
    for_each_strip(kernels, planes, 1,
                   [&](IndirectTile<T>& tile, std::int64_t top, AxisRange band) {
                     alignas(cache_line_bytes) T sums[tile_rows][row_capacity];
                     tile.out = sums[0];
                     tile.out_row_stride = row_capacity;
                     if (steps.empty()) {
                       __builtin_memset(sums, 0, sizeof(sums));
                     } else {
                       sum_strip(kernels, tile, band.size(), false);
                     }
                     for (std::int64_t row = 0; row < tile.rows; ++row)
                       deliver(top + row, band, sums[row]);
                   });
  }

  /// Whether `run_into` may be used, given that every position is a pixel.
  bool fills_tiles() const { return !steps.empty() && positions.size() >= max_tile_width<T>; }

  /// Writes the results plus `bias` straight to out[channels, positions], which saves a copy.
  void run_into(T* out, const T* planes, const T* bias, Isa isa) const {
    const auto& kernels = table_for<Kernels>(isa);
    const std::int64_t least = kernels.width;  // So that a last tile stays within its own band.
    for_each_strip(kernels, planes, least,
                   [&](IndirectTile<T>& tile, std::int64_t top, AxisRange band) {
                     alignas(cache_line_bytes) T addend[tile_rows][max_tile_width<T>];
                     for (std::int64_t row = 0; row < tile.rows; ++row) {
                       for (T& value : addend[row]) value = bias_at(bias, top + row);
                     }
                     tile.addend = addend[0];
                     tile.addend_row_stride = max_tile_width<T>;
                     tile.out = out + (top * positions.size()) + (band.begin - positions.begin);
                     tile.out_row_stride = positions.size();
                     sum_strip(kernels, tile, band.size(), true);
                   });
  }

 private:
  using Kernels = TileKernels<IndirectTile<T>>;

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

  /// Calls `visit(tile, first_channel, band)`, with the operands of the strip's first tile. A last
  /// band of fewer than `least` positions joins the one before it.
  template <class Visit>
  void for_each_strip(const Kernels& kernels, const T* planes, std::int64_t least,
                      Visit visit) const {
    if (positions.size() == 0) return;

    const std::int64_t width = band_width(kernels.width);
    const std::int64_t bands = divide_up(positions.size() - least + 1, width);
    const std::int64_t strips = divide_up(channels, tile_rows);
    const std::int64_t grain = grain_for(tile_rows * width * depth() / products_per_element);

    parallel_for(groups * bands * strips, grain, [&](std::int64_t item, std::int64_t end) {
      for (; item < end; ++item) {
        const std::int64_t group = item / strips / bands;
        const std::int64_t band = item / strips % bands;
        const std::int64_t first = positions.begin + (band * width);
        const std::int64_t last = band + 1 < bands ? first + width : positions.end;
        const std::int64_t top = strip_start(item % strips, strips);
        const std::int64_t rows = strip_start((item % strips) + 1, strips) - top;

        IndirectTile<T> tile{{rows, depth(), no_addend<T>, 0, nullptr, 0},
                             weights + (group * weights_per_group) + (top * weights_per_channel),
                             {},
                             planes + (group * planes_per_group * plane_size) + first,
                             steps.data()};
        for (int row = 0; row < tile_rows; ++row) tile.a_rows[row] = row * weights_per_channel;
        visit(tile, (group * channels) + top, AxisRange{first, last});
      }
    });
  }

  /// If `ends_exactly`, the last tile overlaps the one before it, and does not pass `columns`.
  static void sum_strip(const Kernels& kernels, IndirectTile<T>& tile, std::int64_t columns,
                        bool ends_exactly) {
    const T* b = tile.b;
    T* out = tile.out;

    // The last tiles have similar widths, as the strips have similar heights.
    std::int64_t left = 0;
    for (std::int64_t tiles = divide_up(columns, kernels.width); tiles > 0; --tiles) {
      const bool is_full = tiles > max_tile_vectors;  // This saves most tiles a division.
      const std::int64_t width =
          is_full ? kernels.width : round_up(divide_up(columns - left, tiles), kernels.lanes);
      if (ends_exactly) left = smaller(left, columns - width);
      tile.b = b + left;
      tile.out = out + left;
      kernels.covering(tile.rows, width)(tile);
      left += width;
    }
  }
};

}  // namespace devsel::detail::cpu
