#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cpu/fused/padded_images.hpp>
#include <devsel/backend/cpu/fused/panel_tile.hpp>
#include <devsel/backend/cpu/loops/transpose.hpp>

namespace devsel::detail::cpu {

/// A layer as one matrix product for each group. The weights are packed in the order in which they
/// are read: by group, by part of the depth, by panel, and then by the part's own values.
class DirectLayer {
 public:
  static std::int64_t packed_size(const Layer& layer) {
    return layer.taps() * layer.in.channels * panel_kernels().padded(layer.group_filters());
  }

  static void pack(const Layer& layer, const Filters& filters, float* packed) {
    const PanelKernels& kernels = panel_kernels();
    const std::int64_t channels = layer.group_channels();
    const std::int64_t count = layer.group_filters();
    for (std::int64_t group = 0; group < layer.groups; ++group) {
      for_each_part(layer, [&](const Part& part) {
        for (std::int64_t left = 0; left < count; left += kernels.width) {
          const std::int64_t columns = smaller(kernels.width, count - left);
          const bool is_matrix = layer.taps() == 1 && filters.channel_stride == 1 &&
                                 kernels.padded(columns) == columns;
          if (is_matrix && smaller(columns, part.depth()) >= Transposer<float>::least_side) {
            Transposer<float>::run({filters.at((group * count) + left, part.first), columns,
                                    part.depth(), filters.filter_stride, 1},
                                   packed, columns);
            packed += columns * part.depth();
            continue;
          }
          for (std::int64_t k = part.first; k < part.first + part.depth(); ++k) {
            const float* from = filters.at((group * count) + left, k % channels) + (k / channels);
            for (std::int64_t i = 0; i < columns; ++i) packed[i] = from[i * filters.filter_stride];
            packed = std::fill_n(packed + columns, kernels.padded(columns) - columns, 0.0F);
          }
        }
      });
    }
  }

  static void run(const Layer& layer, Chain chain) {
    const SlidingWindows& windows = layer.windows;
    const bool is_ready =
        layer.in.channel_stride == 1 && !reads_padding(windows.rows) &&
        !reads_padding(windows.columns) &&
        (windows.columns.kernel == 1 || layer.in.column_stride == layer.in.channels);
    if (is_ready) return DirectLayer{layer, chain, layer.in, 0}.share_among_threads();

    // Enough images at once to pay for reading the weights, if they stay in the cache.
    const std::int64_t size =
        padded_size(windows.rows) * padded_size(windows.columns) * layer.in.channels;
    const std::int64_t at_once =
        even_part_size(layer.in.count, larger(cached_floats() / size, 1), 1);
    const Scratch<float> room{at_once * size};
    for (std::int64_t first = 0; first < layer.in.count; first += at_once) {
      Images some = layer.in;
      some.data = some.at(first, 0, 0);
      some.count = smaller(at_once, layer.in.count - first);
      DirectLayer{layer, chain, padded_images(some, windows, room.data()),
                  first * windows.outputs()}
          .share_among_threads();
    }
  }

 private:
  static constexpr std::int64_t max_depth = 1024;

  static std::int64_t cached_floats() {
    return level2_cache_bytes() / 2 / std::int64_t{sizeof(float)};
  }

  /// A part of the depth, which is ordered by the taps' rows, their columns and then the channels.
  struct Part {
    std::int64_t first;
    std::int64_t runs;
    std::int64_t length;
    bool runs_are_rows;  ///< Otherwise each is one tap of a row.

    std::int64_t depth() const { return runs * length; }
  };

  template <class Visit>
  static void for_each_part(const Layer& layer, Visit visit) {
    const SlidingAxis& across = layer.windows.columns;
    const bool runs_are_rows = across.kernel == 1 || (across.dilation == 1 && layer.groups == 1);
    const std::int64_t length = layer.group_channels() * (runs_are_rows ? across.kernel : 1);
    const std::int64_t runs = runs_are_rows ? layer.windows.rows.kernel : across.kernel;
    const std::int64_t piece = even_part_size(length, max_depth, 1);
    const std::int64_t at_once = even_part_size(runs, larger(max_depth / length, 1), 1);

    for (std::int64_t start = 0; start < layer.taps() * layer.group_channels();
         start += runs * length) {
      for (std::int64_t run = 0; run < runs; run += at_once) {
        for (std::int64_t i = 0; i < length; i += piece)
          visit(Part{start + (run * length) + i, smaller(at_once, runs - run),
                     smaller(piece, length - i), runs_are_rows});
      }
    }
  }

  /// `in` has any padding, and gives the output's pixels from `first_pixel`.
  DirectLayer(const Layer& layer, Chain chain, const Images& in, std::int64_t first_pixel)
      : layer_{layer}, chain_{chain}, in_{in}, first_pixel_{first_pixel} {}

  /// Each thread reads all of the smaller operand, and its share of the larger.
  void share_among_threads() const {
    const std::int64_t pixels = in_.count * layer_.windows.outputs();
    const std::int64_t filters = layer_.group_filters();
    const std::int64_t depth = layer_.taps() * layer_.in.channels;
    const std::int64_t width = kernels_.width;
    const std::int64_t panels = divide_up(filters, width);
    const bool panels_divide = panels % get_num_threads() == 0 || panels / 8 >= get_num_threads();

    if (pixels < filters && (panels_divide || pixels <= std::int64_t{4} * tile_rows)) {
      parallel_for(panels, grain_for(larger(pixels, 4) * depth * width / 16),
                   [&](std::int64_t begin, std::int64_t end) {
                     multiply({0, pixels}, {begin * width, smaller(end * width, filters)});
                   });
    } else {
      parallel_for(
          pixels, larger(grain_for(filters * depth / 16), tile_rows),
          [&](std::int64_t begin, std::int64_t end) { multiply({begin, end}, {0, filters}); });
    }
  }

  void multiply(AxisRange pixels, AxisRange filters) const {
    const std::int64_t depth = layer_.taps() * layer_.group_channels();
    const std::int64_t row_size = smaller(depth, max_depth);
    const std::int64_t height =
        even_part_size(pixels.size(), larger(cached_floats() / row_size, 192), 1);
    const std::int64_t padded = kernels_.padded(layer_.group_filters());

    for (std::int64_t group = 0; group < layer_.groups; ++group) {
      for (std::int64_t top = pixels.begin; top < pixels.end; top += height) {
        for_each_part(layer_, [&](const Part& part) {
          const float* weights = layer_.weights + (((group * depth) + part.first) * padded);
          multiply_part(group, part, weights, {top, smaller(top + height, pixels.end)}, filters);
        });
      }
    }
  }

  /// A block of panels stays in the level 2 cache, and each strip of pixels in level 1 while it is
  /// multiplied by them. Meanwhile the next block is fetched.
  void multiply_part(std::int64_t group, const Part& part, const float* weights, AxisRange pixels,
                     AxisRange filters) const {
    const std::int64_t channels = layer_.group_channels();
    const std::int64_t tap = part.first / channels;
    const auto& [down, across] = layer_.windows;
    const std::int64_t offset = (tap / across.kernel * down.dilation * in_.row_stride) +
                                (tap % across.kernel * across.dilation * in_.column_stride) +
                                (group * channels) + (part.first % channels);
    const bool is_last = part.first + part.depth() == layer_.taps() * channels;
    const std::int64_t width = kernels_.width;
    const bool has_few_pixels = pixels.size() <= 96;
    const std::int64_t block_floats = cached_floats() / (has_few_pixels ? 16 : 4);
    const std::int64_t block = larger(block_floats / part.depth() / width, 1) * width;

    PanelTile tile;
    tile.runs = part.runs;
    tile.run_stride =
        part.runs_are_rows ? down.dilation * in_.row_stride : across.dilation * in_.column_stride;
    tile.length = part.length;
    tile.out_stride = layer_.filters;
    for (std::int64_t first = filters.begin; first < filters.end; first += block) {
      const std::int64_t last = smaller(first + block, filters.end);
      const std::int64_t panels = divide_up(last - first, width);
      const float* const next_block = weights + (kernels_.padded(last) * part.depth());
      const std::int64_t tiles = divide_up(pixels.size(), tile_rows) * panels;
      if (has_few_pixels) {
        tile.fetch_in_halves(next_block, (last - first) * part.depth(), tiles);
      } else {
        tile.ahead[0] = tile.fetching(next_block, (last - first) * part.depth(), tiles);
      }

      // With many pixels it is their values that are not in the cache, so each strip fetches the
      // next.
      const Fetch for_input =
          tile.fetching(nullptr, tile_rows * across.stride * in_.column_stride, panels);
      const Fetch for_output = tile.fetching(nullptr, tile_rows * layer_.filters, panels);
      const bool fetches_output =
          !has_few_pixels && last - first == layer_.filters && layer_.filters >= channels;

      PixelCursor cursor{*this, pixels.begin};
      for (std::int64_t top = pixels.begin, rows = 0; top < pixels.end; top += rows) {
        rows = next_tile_height(pixels.end - top);
        for (std::int64_t row = 0; row < rows; ++row) tile.a[row] = cursor.next() + offset;

        const std::int64_t channel = group * layer_.group_filters();
        const std::int64_t index = ((first_pixel_ + top) * layer_.filters) + channel;
        if (!has_few_pixels)
          tile.ahead[1] = for_input.from(tile.a[rows - 1], across.stride * in_.column_stride);
        if (fetches_output) {
          tile.ahead[0] = for_output.from(layer_.out + index, rows * layer_.filters);
          if (layer_.epilogue.residual != nullptr)
            tile.ahead[1] =
                for_output.from(layer_.epilogue.residual + index, rows * layer_.filters);
        }

        for (std::int64_t left = first; left < last; left += width) {
          tile.b = weights + (left * part.depth());
          tile.out = layer_.out + index + left;
          tile.earlier = part.first > 0 ? tile.out : nullptr;
          tile.epilogue =
              is_last ? layer_.epilogue.from(index + left, channel + left) : Epilogue::none();
          kernels_.multiply(tile, rows, smaller(width, last - left));
        }
        if (is_last && !chain_.empty()) finish(index + first, rows, last - first);
      }
    }
  }

  void finish(std::int64_t index, std::int64_t rows, std::int64_t columns) const {
    if (columns == layer_.filters)
      return run_chain(chain_, layer_.out, index, index + (rows * columns));
    for (; rows > 0; --rows, index += layer_.filters)
      run_chain(chain_, layer_.out, index, index + columns);
  }

  /// Gives the start of one output pixel's window after another.
  class PixelCursor {
   public:
    PixelCursor(const DirectLayer& owner, std::int64_t pixel)
        : in_{owner.in_},
          windows_{owner.layer_.windows},
          image_{pixel / windows_.outputs()},
          row_{pixel % windows_.outputs() / windows_.columns.outputs},
          column_{pixel % windows_.columns.outputs} {}

    const float* next() {
      const float* start =
          in_.at(image_, row_ * windows_.rows.stride, column_ * windows_.columns.stride);
      if (++column_ < windows_.columns.outputs) return start;
      column_ = 0;
      if (++row_ < windows_.rows.outputs) return start;
      row_ = 0;
      ++image_;
      return start;
    }

   private:
    const Images& in_;
    const SlidingWindows& windows_;
    std::int64_t image_;
    std::int64_t row_;
    std::int64_t column_;
  };

  const Layer& layer_;
  Chain chain_;
  Images in_;
  std::int64_t first_pixel_;
  const PanelKernels& kernels_ = panel_kernels();
};

}  // namespace devsel::detail::cpu
