#pragma once

// The weight's gradient sums over the outputs, so it is vectorised across the filters instead. It
// is accumulated transposed: a row for each tap of each channel, and a column for each filter.

#include <cstddef>
#include <cstdint>

#include <devsel/backend/cpu/gemm/table.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/backend/cpu/workspace.hpp>
#include <devsel/ops/convolution/cpu/batch.hpp>
#include <devsel/ops/convolution/cpu/padded_image.hpp>
#include <devsel/ops/convolution/cpu/planes.hpp>
#include <devsel/ops/convolution/kernel.hpp>

namespace devsel::detail::cpu {

template <class T>
class WeightGradient {
 public:
  WeightGradient(const ConvolutionPlan& plan, const PlaneLayout& layout, Isa isa)
      : plan_{plan},
        tiles_{table_for<TileKernels<IndirectTile<T>>>(isa)},
        pack_{gemm_kernels_for<T>(isa).pack_panels},
        tap_offsets_{layout.tap_offsets(plan.group_channels())},
        group_size_{plan.group_channels() * layout.channel_size()},
        row_size_{round_up(plan.group_filters(), tiles_.lanes)},
        depth_{even_part_size(plan.windows.outputs(), max_tile_depth<T>, tiles_.lanes)} {
    const PlaneMap& map = layout.outputs;
    map.for_each_run(map.positions(), [&](auto position, auto pixel, auto count) {
      for (std::int64_t i = 0; i < count; ++i) {
        steps_.push_back({position + i, (pixel + i) % depth_ * tiles_.width});
      }
    });
  }

  /// The number of elements in the transposed gradient.
  std::int64_t size() const { return plan_.groups * plan_.group_depth() * row_size_; }

  /// Adds one image's contribution to `total`, or overwrites `total` if `is_first`. Meanwhile it
  /// prefetches the next image's gradient, which starts at `grad + next`.
  void add_image(T* total, const T* planes, const T* grad, std::int64_t next, bool is_first) const {
    const std::int64_t panels = divide_up(plan_.group_filters(), tiles_.width);
    const std::int64_t strips = divide_up(plan_.group_depth(), tile_rows);
    const std::int64_t area = plan_.windows.outputs();
    const std::int64_t grain = grain_for(tile_rows * tiles_.width * area / products_per_element);

    parallel_for(plan_.groups * panels * strips, grain, [&](std::int64_t item, std::int64_t end) {
      while (item < end) {
        const std::int64_t group = item / strips / panels;
        const std::int64_t left = item / strips % panels * tiles_.width;
        const std::int64_t first = item % strips;
        const std::int64_t count = smaller(strips - first, end - item);

        const Block<T> filters{grad + (group * plan_.group_filters() * area), area,
                               plan_.group_filters(), 1, area};
        add_panel(total + (group * plan_.group_depth() * row_size_) + left,
                  planes + (group * group_size_), filters.part(0, left, area, tiles_.width),
                  {first * tile_rows, smaller((first + count) * tile_rows, plan_.group_depth())},
                  next, is_first);
        item += count;
      }
    });
  }

  void transpose_into(T* out, const T* total) const {
    constexpr std::int64_t band = 16;  // Rows at a time, so that they stay in cache across filters.
    const std::int64_t taps = plan_.group_depth();

    for (std::int64_t group = 0; group < plan_.groups; ++group) {
      for (std::int64_t top = 0; top < taps; top += band) {
        for (std::int64_t filter = 0; filter < plan_.group_filters(); ++filter) {
          T* weights = out + (((group * plan_.group_filters()) + filter) * taps);
          for (std::int64_t tap = top; tap < smaller(top + band, taps); ++tap) {
            weights[tap] = total[(((group * taps) + tap) * row_size_) + filter];
          }
        }
      }
    }
  }

 private:
  void add_panel(T* total, const T* planes, const Block<T>& grad, AxisRange taps, std::int64_t next,
                 bool is_first) const {
    T* panel = static_cast<T*>(thread_workspace());
    IndirectTile<T> tile{{}, planes, {}, panel, nullptr};
    tile.out_row_stride = row_size_;
    PrefetchList<T> ahead;

    for (std::int64_t front = 0; front < grad.rows; front += depth_) {
      pack_(grad.part(front, 0, depth_, grad.columns), panel);
      tile.depth = smaller(depth_, grad.rows - front);
      tile.steps = steps_.data() + front;

      std::int64_t fetched = 0;
      const bool starts = is_first && front == 0;
      for (std::int64_t top = taps.begin; top < taps.end; top += tile_rows) {
        tile.rows = smaller(tile_rows, taps.end - top);
        for (std::int64_t row = 0; row < tile.rows; ++row) {
          tile.a_rows[row] = tap_offsets_[static_cast<std::size_t>(top + row)];
        }
        tile.out = total + (top * row_size_);
        tile.addend = starts ? no_addend<T> : tile.out;
        tile.addend_row_stride = starts ? 0 : row_size_;

        ahead.clear();
        for (; fetched * taps.size() < grad.columns * (top + tile.rows - taps.begin); ++fetched) {
          ahead.add(grad.at(front, fetched) + next, tile.depth);
        }
        tile.set_prefetch_list(ahead);
        tiles_.covering(tile.rows, grad.columns)(tile);
      }
    }
  }

  const ConvolutionPlan& plan_;
  const TileKernels<IndirectTile<T>>& tiles_;
  void (*pack_)(const Block<T>&, T*);
  Table<std::int64_t> tap_offsets_;
  std::int64_t group_size_;
  std::int64_t row_size_;
  std::int64_t depth_;
  Table<TileStep> steps_;
};

template <class T>
void convolve_direct(const ConvolveWeightGradient<T>& kernel, const PlaneLayout& layout, Isa isa) {
  const ConvolutionPlan& plan = kernel.plan;
  const WeightGradient<T> gradient{plan, layout, isa};
  const Scratch<T> transposed{gradient.size()};

  sum_over_batch(plan, transposed.data(), gradient.size(), [&](T* total, AxisRange images) {
    const PaddedImage<T> padded{plan, layout};
    for (std::int64_t image = images.begin; image < images.end; ++image) {
      gradient.add_image(total, padded.load(kernel.in + (image * plan.input_size())),
                         kernel.grad + (image * plan.output_size()),
                         image + 1 < plan.batch ? plan.output_size() : 0, image == images.begin);
    }
  });
  gradient.transpose_into(kernel.out, transposed.data());
}

}  // namespace devsel::detail::cpu
