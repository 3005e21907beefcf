#pragma once

#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/ops/resample/kernel/grid_axis.hpp>

// grid_sample first lists the pixels and weights of each point, which are called its taps, and then
// applies them to every channel. The lists are [taps, samples * points]. A tap that counts for
// nothing names the pixel after the last, so that a weight of 0 never meets an infinity.

namespace devsel::detail {

template <FloatingPoint T>
struct ListTaps {
  Grid grid;  ///< A row for each point of each sample.
  std::int64_t* pixels;
  T* weights;
  const T* coordinates;  ///< x and y for each point, and z if there are three axes.
  int axes;
  GridAxis width;
  GridAxis height;
  GridAxis depth;  ///< For two axes, one pixel with one tap.

  DEVSEL_HOST_DEVICE void compute(std::int64_t point, std::int64_t /*column*/) const {
    const T* coordinate = coordinates + (point * axes);
    const GridAxis::Position x = width.locate(coordinate[0]);
    const GridAxis::Position y = height.locate(coordinate[1]);
    const GridAxis::Position z = depth.locate(axes == 3 ? coordinate[2] : 0);

    std::int64_t entry = point;
    DEVSEL_KEEP_ROLLED
    for (int k = 0; k < depth.taps; ++k) {
      const GridAxis::Tap plane = depth.tap(z, k);
      DEVSEL_KEEP_ROLLED
      for (int j = 0; j < height.taps; ++j) {
        const GridAxis::Tap row = within(plane, height.tap(y, j), height.size);
        DEVSEL_KEEP_ROLLED
        for (int i = 0; i < width.taps; ++i, entry += grid.rows) {
          store(entry, within(row, width.tap(x, i), width.size));
        }
      }
    }
  }

 private:
  DEVSEL_HOST_DEVICE static GridAxis::Tap within(GridAxis::Tap outer, GridAxis::Tap inner,
                                                 std::int64_t size) {
    const bool is_inside = outer.pixel >= 0 && inner.pixel >= 0;
    return {is_inside ? (outer.pixel * size) + inner.pixel : -1, outer.weight * inner.weight};
  }

  DEVSEL_HOST_DEVICE void store(std::int64_t entry, GridAxis::Tap tap) const {
    const auto weight = static_cast<T>(tap.weight);
    const bool counts = tap.pixel >= 0 && weight != 0;
    pixels[entry] = counts ? tap.pixel : depth.size * height.size * width.size;
    weights[entry] = weight;
  }
};

template <FloatingPoint T>
struct ApplyTaps {
  Grid grid;  ///< [samples * channels, points], at the cost of the number of taps.
  T* out;
  const T* in;
  const std::int64_t* pixels;
  const T* weights;
  std::int64_t samples;
  std::int64_t channels;
  std::int64_t image_size;

  DEVSEL_HOST_DEVICE void compute(std::int64_t plane, std::int64_t point) const {
    const T* image = in + (plane * image_size);
    std::int64_t entry = (plane / channels * grid.columns) + point;

    T total = 0;
    for (std::int64_t tap = 0; tap < grid.cost; ++tap, entry += samples * grid.columns) {
      total += weights[entry] * (pixels[entry] < image_size ? image[pixels[entry]] : 0);
    }
    out[(plane * grid.columns) + point] = total;
  }
};

}  // namespace devsel::detail
