#pragma once

#include <devsel/backend/common/math.hpp>

// A filter gives a pixel's weight from its signed distance to the place that is sampled.

namespace devsel::detail {

DEVSEL_HOST_DEVICE double linear_filter(double distance) {
  const double x = math::abs(distance);
  return x >= 1 ? 0 : 1 - x;
}

/// Cubic convolution (Keys, 1981).
struct CubicFilter {
  double a = -0.75;  ///< The slope at a distance of 1.

  DEVSEL_HOST_DEVICE double operator()(double distance) const {
    const double x = math::abs(distance);
    if (x >= 2) return 0;
    if (x >= 1) return a * (x - 1) * (x - 2) * (x - 2);
    return ((((a + 2) * x) - (a + 3)) * x * x) + 1;
  }

  DEVSEL_HOST_DEVICE double slope(double distance) const {
    const double x = math::abs(distance);
    if (x >= 2) return 0;
    const double outward =
        x >= 1 ? a * (x - 2) * ((3 * x) - 4) : ((3 * (a + 2) * x) - (2 * (a + 3))) * x;
    return distance < 0 ? -outward : outward;
  }
};

}  // namespace devsel::detail
