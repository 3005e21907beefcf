#pragma once

// Sums of squared differences, which may be too large or too small for the points' type.

#include <limits>

#include <devsel/backend/common/math.hpp>

namespace devsel::detail::cluster {

/// The sum of some squares, whose roots were first multiplied by 2^exponent.
struct Squares {
  double total = 0;
  int exponent = 0;

  double value() const { return std::ldexp(total, -2 * exponent); }

  bool operator<(const Squares& other) const {
    return std::ldexp(total, 2 * (other.exponent - exponent)) < other.total;
  }
};

/// Three steps of this size in the exponent bring the square of any difference into range.
template <class T>
inline constexpr int scale_step = std::numeric_limits<T>::max_exponent * 5 / 16;

/// Whether no square in a sum overflowed T, and those that underflowed are too small to matter.
template <class T>
bool is_in_range(double total) {
  return math::is_finite(total) && total >= std::ldexp(1.0, -2 * scale_step<T>);
}

/// Calls `total_at(exponent)`, which sums squares in T, until its result is in range or is known to
/// be zero. Ordinary values need one call.
template <class T, class TotalAt>
Squares find_scale(const TotalAt& total_at) {
  Squares squares{total_at(0), 0};
  const int step = math::is_finite(squares.total) ? scale_step<T> : -scale_step<T>;
  for (int steps = 1; steps <= 3 && !is_in_range<T>(squares.total); ++steps) {
    squares = {total_at(steps * step), steps * step};
  }
  return squares;
}

}  // namespace devsel::detail::cluster
