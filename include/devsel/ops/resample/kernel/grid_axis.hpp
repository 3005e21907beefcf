#pragma once

#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/ops/resample/kernel/filters.hpp>
#include <devsel/ops/resample/kernel/modes.hpp>

namespace devsel::detail {

/// One axis of the image that grid_sample reads. It turns a coordinate into weighted pixels.
struct GridAxis {
  std::int64_t size;
  int taps;  ///< 1 for nearest, 2 for linear and 4 for cubic interpolation.
  GridPadding padding;
  bool align_corners;
  bool differentiates = false;  ///< Gives each weight's derivative by the coordinate instead.

  struct Position {
    double pixel;
    double slope;  ///< Its derivative by the coordinate.
  };

  struct Tap {
    std::int64_t pixel;  ///< -1 if it is outside the image.
    double weight;
  };

  /// Where a coordinate lies, if -1 and 1 are the ends of the axis.
  template <class T>
  DEVSEL_HOST_DEVICE Position locate(T coordinate) const {
    // Nearest rounds as PyTorch does, so that it breaks ties in the same way.
    const double pixel = taps == 1 ? unnormalized(coordinate) : unnormalized<double>(coordinate);
    const Position position{pixel, half_extent<double>()};
    return taps == 4 ? position : padded(position);  // Cubic interpolation pads each tap instead.
  }

  DEVSEL_HOST_DEVICE Tap tap(Position position, int i) const {
    if (taps == 1) return at(math::nearbyint(position.pixel), differentiates ? 0 : 1);

    const double below = math::floor(position.pixel);
    const double fraction = position.pixel - below;
    if (taps == 2) {
      if (differentiates) return at(below + i, i == 0 ? -position.slope : position.slope);
      return at(below + i, i == 0 ? 1 - fraction : fraction);
    }

    const double distance = fraction + (1 - i);
    const double weight =
        differentiates ? CubicFilter{}.slope(distance) * position.slope : CubicFilter{}(distance);
    return at(padded({below + (i - 1), 0}).pixel, weight);
  }

 private:
  DEVSEL_HOST_DEVICE double last() const { return static_cast<double>(size - 1); }

  template <class Real>
  DEVSEL_HOST_DEVICE Real half_extent() const {
    return static_cast<Real>(align_corners ? size - 1 : size) / 2;
  }

  template <class Real>
  DEVSEL_HOST_DEVICE Real unnormalized(Real coordinate) const {
    return ((coordinate + 1) * half_extent<Real>()) - static_cast<Real>(align_corners ? 0 : 0.5);
  }

  DEVSEL_HOST_DEVICE Tap at(double pixel, double weight) const {
    const bool is_inside = pixel >= 0 && pixel <= last();
    return {is_inside ? static_cast<std::int64_t>(pixel) : -1, weight};
  }

  DEVSEL_HOST_DEVICE Position padded(Position position) const {
    if (padding == GridPadding::zeros) return position;
    if (padding == GridPadding::reflection) position = reflected(position);

    if (position.pixel >= last()) return {last(), 0};
    return position.pixel > 0 ? position : Position{0, 0};  // NaN goes to 0, as in PyTorch.
  }

  DEVSEL_HOST_DEVICE Position reflected(Position position) const {
    if (size == 1) return {0, 0};
    const double edge = align_corners ? 0 : -0.5;
    const double period = 4 * half_extent<double>();

    const double offset = position.pixel - edge;
    const double phase = offset - (math::floor(offset / period) * period);
    if (phase <= period / 2) return {edge + phase, position.slope};
    return {edge + period - phase, -position.slope};
  }
};

}  // namespace devsel::detail
