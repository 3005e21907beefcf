#pragma once

#include <devsel/backend/common/math.hpp>
#include <devsel/core/dtype.hpp>

namespace devsel::detail {

/// A sum of squares whose root is right whenever it can be represented. For float, a sum in double
/// is enough.
template <FloatingPoint T>
struct Squares {
  double total;

  DEVSEL_HOST_DEVICE static Squares of(double x) { return {x * x}; }
  DEVSEL_HOST_DEVICE Squares operator+(Squares other) const { return {total + other.total}; }
  DEVSEL_HOST_DEVICE double root() const { return math::sqrt(total); }
};

/// Very small and very large doubles are scaled by a power of two, and summed apart (Blue, 1978).
template <>
struct Squares<double> {
  double small;
  double medium;  ///< NaN goes here.
  double large;

  DEVSEL_HOST_DEVICE static Squares of(double x) {
    const bool is_small = math::abs(x) < 0x1p-480;
    const bool is_large = math::abs(x) > 0x1p480;
    const double scaled =
        x * math::select(is_small, 0x1p600, math::select(is_large, 0x1p-600, 1.0));
    const double square = scaled * scaled;
    return {math::select(is_small, square, 0.0), math::select(is_small || is_large, 0.0, square),
            math::select(is_large, square, 0.0)};
  }

  DEVSEL_HOST_DEVICE Squares operator+(Squares other) const {
    return {small + other.small, medium + other.medium, large + other.large};
  }

  DEVSEL_HOST_DEVICE double root() const {
    if (large != 0) return math::sqrt(large + (medium * 0x1p-600 * 0x1p-600)) * 0x1p600;
    if (medium != 0) return math::sqrt(medium + (small * 0x1p-600 * 0x1p-600));
    return math::sqrt(small) * 0x1p-600;
  }
};

}  // namespace devsel::detail
