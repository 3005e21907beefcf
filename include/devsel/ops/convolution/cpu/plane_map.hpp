#pragma once

// Moves pixels between a channel and one of the padded planes that planes.hpp describes.

#include <cstdint>

#include <devsel/backend/common/window.hpp>
#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/simd/shuffle.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>

namespace devsel::detail::cpu {

/// out[i] = in[2 * i], for a `count` of more than one vector.
template <class T>
DEVSEL_ALWAYS_INLINE void copy_every_second(T* out, const T* in, std::int64_t count) {
  using S = Simd<T, 16>;
  typename S::Vector low;
  typename S::Vector high;

  const std::int64_t last = count - S::lanes;
  for (std::int64_t i = 0; i < last; i += S::lanes) {
    S::load(low, in + (2 * i));
    S::load(high, in + (2 * i) + S::lanes);
    Shuffles<S>::template every_second<0>(low, low, high);
    S::store(out + i, low);
  }

  // The last vector starts one element early, so that it does not read past the row.
  S::load(low, in + (2 * last) - 1);
  S::load(high, in + (2 * last) - 1 + S::lanes);
  Shuffles<S>::template every_second<1>(low, low, high);
  S::store(out + last, low);
}

/// out[i * step] = in[i] + offset.
template <class T>
DEVSEL_ALWAYS_INLINE void copy_to_strided(T* out, std::int64_t step, const T* in,
                                          std::int64_t count, T offset) {
  constexpr int unrolled = 4;
  std::int64_t i = 0;
  for (; i + unrolled <= count; i += unrolled) {
    DEVSEL_UNROLL
    for (int j = 0; j < unrolled; ++j) out[(i + j) * step] = in[i + j] + offset;
  }
  for (; i < count; ++i) out[i * step] = in[i] + offset;
}

/// Which pixels of one channel lie at which positions of a plane.
struct PlaneMap {
  AxisRange rows;
  AxisRange columns;
  std::int64_t pitch;
  std::int64_t origin;  ///< The pixel that position 0 would hold, which may lie outside the image.
  std::int64_t row_step;
  std::int64_t column_step;

  /// From the first position that holds a pixel to the last.
  AxisRange positions() const {
    if (rows.size() == 0 || columns.size() == 0) return {0, 0};
    return {(rows.begin * pitch) + columns.begin, ((rows.end - 1) * pitch) + columns.end};
  }

  /// Calls `visit(position, pixel, count)` for each row's pixels within `band`.
  template <class Visit>
  DEVSEL_ALWAYS_INLINE void for_each_run(AxisRange band, Visit visit) const {
    const std::int64_t top = band.begin < pitch ? rows.begin : band.begin / pitch;
    for (std::int64_t y = larger(top, rows.begin); y < rows.end && y * pitch < band.end; ++y) {
      const std::int64_t left = larger(columns.begin, band.begin - (y * pitch));
      const std::int64_t count = smaller(columns.end, band.end - (y * pitch)) - left;
      if (count > 0)
        visit((y * pitch) + left, origin + (y * row_step) + (left * column_step), count);
    }
  }

  /// The same for the whole plane, with less work for each row.
  template <class Visit>
  DEVSEL_ALWAYS_INLINE void for_each_row(Visit visit) const {
    const PlaneMap map = *this;  // A copy, or each store would force its fields to be reloaded.
    const AxisRange all = positions();
    std::int64_t pixel = origin + (rows.begin * row_step) + (columns.begin * column_step);
    for (std::int64_t position = all.begin; position < all.end; position += map.pitch) {
      visit(position, pixel, map.columns.size());
      pixel += map.row_step;
    }
  }

  /// Copies one channel's pixels to their positions, and leaves the rest of the plane as it is.
  template <class T>
  void spread(T* plane, const T* channel) const {
    using Index = std::int64_t;
    if (column_step == 1) {
      for_each_row([=](Index position, Index pixel, Index count) {
        prefetch_ahead(channel + pixel, count);
        copy_elements(plane + position, channel + pixel, count);
      });
    } else if (column_step == 2 && columns.size() > Simd<T, 16>::lanes) {
      for_each_row([=](Index position, Index pixel, Index count) {
        prefetch_ahead(channel + pixel, 2 * count);
        copy_every_second(plane + position, channel + pixel, count);
      });
    } else {
      for_each_row([=, step = column_step](Index position, Index pixel, Index count) {
        prefetch_ahead(channel + pixel, count);
        for (Index i = 0; i < count; ++i) plane[position + i] = channel[pixel + (i * step)];
      });
    }
  }

  /// Sets the pixels within `band` to `sums` plus `bias`. The sums start at the band's start.
  template <class T>
  void collect(T* channel, AxisRange band, const T* sums, T bias) const {
    const auto set_run = [=, step = column_step](auto position, auto pixel, auto count) {
      const T* from = sums + (position - band.begin);
      prefetch_ahead(channel + pixel, step == 2 ? 2 * count : count);
      if (step == 1) return copy_elements(channel + pixel, from, count, bias);
      copy_to_strided(channel + pixel, step, from, count, bias);
    };
    band.size() == positions().size() ? for_each_row(set_run) : for_each_run(band, set_run);
  }

  /// Adds `sums` to the pixels within `band`.
  template <class T>
  void add_to(T* channel, AxisRange band, const T* sums) const {
    for_each_run(band, [&](std::int64_t position, std::int64_t pixel, std::int64_t count) {
      const T* terms = sums + (position - band.begin);
      if (column_step == 1) return add_elements(channel + pixel, channel + pixel, terms, count);
      for (std::int64_t i = 0; i < count; ++i) channel[pixel + (i * column_step)] += terms[i];
    });
  }
};

}  // namespace devsel::detail::cpu
