#pragma once

// A direct convolution reads a padded copy of its image, laid out so that the inputs of each tap
// (one position in the kernel), over all the outputs, are one contiguous range.
//
// Output (y, x) has position y * pitch + x, and each tap reads at that position plus a fixed
// offset. The pitch is the width plus the padding, which neighbouring rows share; results computed
// at padding positions are discarded. With a stride above 1, the pixels are split into separate
// planes by their row and column modulo the stride.

#include <cstddef>
#include <cstdint>
#include <numeric>

#include <devsel/backend/common/window.hpp>
#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/ops/convolution/cpu/plane_map.hpp>

namespace devsel::detail::cpu {

/// Along one axis, the inputs that some taps share: every `stride`th one from `first`.
struct Series {
  std::int64_t first;
  std::int64_t length;
  AxisRange inside;  ///< The part of the series that is not padding.
};

/// Which series a tap reads, and the index in it (`shift`) that it reads for the first output.
struct TapPlace {
  std::int64_t series;
  std::int64_t shift;
};

/// Groups the taps along one axis by the series of inputs that they read.
struct SampledAxis {
  Table<Series> series;
  Table<TapPlace> taps;
  std::int64_t longest = 0;
  bool is_partition = false;  ///< Whether each input is in exactly one series.

  explicit SampledAxis(const SlidingAxis& axis) {
    const std::int64_t common = std::gcd(axis.stride, axis.dilation);
    const auto period = static_cast<std::size_t>(axis.stride / common);

    // Taps that are far apart share few inputs, and would fill the plane with unused positions, so
    // a tap beyond this shift starts a new series.
    const std::int64_t furthest = larger(axis.kernel, axis.outputs / 2);

    for (std::int64_t tap = 0; tap < axis.kernel; ++tap) {
      TapPlace place{0, furthest + 1};
      if (taps.size() >= period) {
        place = taps[taps.size() - period];
        place.shift += axis.dilation / common;
      }
      if (place.shift > furthest) {
        place = {static_cast<std::int64_t>(series.size()), 0};
        series.push_back({axis.input_at(0, tap), 0, {}});
      }
      taps.push_back(place);

      SlidingAxis reach = axis;
      reach.outputs += place.shift;
      Series& grown = series[static_cast<std::size_t>(place.series)];
      reach.padding = -grown.first;
      grown = {grown.first, reach.outputs, reach.outputs_inside(0)};
      longest = larger(longest, reach.outputs);
    }

    std::int64_t covered = 0;
    for (const Series& one : series) covered += one.inside.size();
    is_partition = series.size() <= period && covered == axis.inputs;
  }
};

/// The planes of one channel: one for each pair of a series of rows and a series of columns.
class PlaneLayout {
 public:
  /// Where a tap reads for the first output.
  struct Tap {
    std::int64_t plane;
    std::int64_t shift;
  };

  explicit PlaneLayout(const SlidingWindows& windows) {
    const SampledAxis down{windows.rows};
    const SampledAxis across{windows.columns};
    is_partition = down.is_partition && across.is_partition;

    // A row's right padding may overlap the next row's left padding, since both hold zeros.
    std::int64_t pitch = windows.columns.outputs;
    for (const Series& columns : across.series) {
      pitch = larger(pitch, larger(columns.inside.end, columns.length - columns.inside.begin));
    }

    const std::int64_t width = windows.columns.inputs;
    for (const Series& rows : down.series) {
      for (const Series& columns : across.series) {
        inputs.push_back({rows.inside, columns.inside, pitch, (rows.first * width) + columns.first,
                          windows.rows.stride * width, windows.columns.stride});
      }
    }
    for (const TapPlace row : down.taps) {
      for (const TapPlace column : across.taps) {
        const auto planes_in_row = static_cast<std::int64_t>(across.series.size());
        taps.push_back(
            {(row.series * planes_in_row) + column.series, (row.shift * pitch) + column.shift});
        longest_shift = larger(longest_shift, taps.back().shift);
      }
    }

    const std::int64_t outputs_in_row = windows.columns.outputs;
    outputs = {{0, windows.rows.outputs}, {0, outputs_in_row}, pitch, 0, outputs_in_row, 1};

    // A plane size of an odd number of cache lines keeps the planes from mapping to the same cache
    // sets.
    const std::int64_t needed = (down.longest * pitch) + larger(across.longest - pitch, 0);
    plane_size = (divide_up(needed, line) | 1) * line;
  }

  /// Whether the planes are at most half the size of the patches.
  bool taps_overlap() const { return 2 * inputs.size() <= taps.size(); }

  std::int64_t channel_size() const {
    return static_cast<std::int64_t>(inputs.size()) * plane_size;
  }

  /// Where each tap of each of `channels` reads, in the order of a filter's weights.
  Table<std::int64_t> tap_offsets(std::int64_t channels) const {
    Table<std::int64_t> offsets;
    offsets.reserve(static_cast<std::size_t>(channels) * taps.size());
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      for (const Tap tap : taps) {
        offsets.push_back((channel * channel_size()) + (tap.plane * plane_size) + tap.shift);
      }
    }
    return offsets;
  }

  /// Copies one channel's pixels to its planes, and leaves the padding as it is.
  template <class T>
  void spread(T* planes, const T* channel) const {
    for (const PlaneMap& map : inputs) {
      map.spread(planes, channel);
      planes += plane_size;
    }
  }

  /// Precedes the calls to `collect` for each plane of a channel, which has `area` pixels.
  template <class T>
  void prepare_to_collect(T* channel, std::int64_t area, T bias) const {
    if (is_partition) return;
    for (std::int64_t i = 0; i < area; ++i) channel[i] = bias;
  }

  /// Moves one band of the sums for a plane to the pixels of an input's gradient.
  template <class T>
  void collect(T* channel, std::size_t plane, AxisRange band, const T* sums, T bias) const {
    if (is_partition) return inputs[plane].collect(channel, band, sums, bias);
    inputs[plane].add_to(channel, band, sums);
  }

  /// The number of elements in the widest SIMD vector. A read may overrun either end of a plane's
  /// positions by this many.
  static constexpr std::int64_t line = 16;

  Table<PlaneMap> inputs;
  PlaneMap outputs{};
  Table<Tap> taps;
  std::int64_t longest_shift = 0;
  std::int64_t plane_size = 0;
  bool is_partition = false;  ///< Whether each pixel is in exactly one plane.
};

}  // namespace devsel::detail::cpu
