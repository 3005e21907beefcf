#pragma once

// The arithmetic of k-means that is the same on both devices.

#include <cmath>

namespace devsel::detail::cluster {

/// The greatest magnitude of a coordinate. Below it, no sum of differences overflows a double.
inline constexpr double greatest_coordinate = 1e288;

/// Multiplies a difference by 2^exponent. It shrinks the operands, whose difference might overflow,
/// but enlarges only the difference, since the operands might.
template <class T>
struct Scale {
  explicit Scale(int exponent)
      : before{exponent < 0 ? std::ldexp(T{1}, exponent) : T{1}},
        after{exponent > 0 ? std::ldexp(T{1}, exponent) : T{1}} {}

  bool is_one() const { return before == after; }

  T before;
  T after;
};

// Of two centres whose distances are close, the point x is nearer to b than to a if
//
//     |x - a|^2 - |x - b|^2 = (b - a) . ((x - a) + (x - b))
//
// is positive. This is computed in double. Unlike the distances themselves, it keeps a small
// difference between the centres when the point is far from both.

/// Whether that product can overflow or underflow. For floats it cannot.
template <class T>
inline constexpr bool needs_rescaling = sizeof(T) == sizeof(double);

/// A factor of the product whose largest element is above `safe_factor` is first divided by
/// `rescaling`, and one whose largest is below the reciprocal is multiplied by it.
inline constexpr double safe_factor = 0x1p300;
inline constexpr double rescaling = 0x1p700;

}  // namespace devsel::detail::cluster
