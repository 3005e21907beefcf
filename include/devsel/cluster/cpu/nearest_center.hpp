#pragma once

// Finds one point's nearest centre by direct differences in double, for the points that the scores
// leave in doubt.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/cluster/cpu/point_block.hpp>
#include <devsel/cluster/kernel.hpp>
#include <devsel/core/integer_math.hpp>

namespace devsel::detail::cpu {

/// Whether a block's point is nearer to `b` than to `a`, by the method of kernel.hpp.
template <class T>
bool is_nearer(const T* point, const T* b, const T* a, std::int64_t features) {
  const auto between = [=](std::int64_t f) { return double{b[f]} - a[f]; };
  const auto beyond = [=](std::int64_t f) {
    const double x = point[f * block_points<T>];
    return (x - a[f]) + (x - b[f]);
  };
  const auto scale_of = [=](const auto& factor) {
    if constexpr (!cluster::needs_rescaling<T>) return 1.0;
    double largest = 0;
    for (std::int64_t f = 0; f < features; ++f) largest = std::max(largest, std::abs(factor(f)));
    if (largest > cluster::safe_factor) return 1 / cluster::rescaling;
    return largest < 1 / cluster::safe_factor ? cluster::rescaling : 1.0;
  };

  const double between_scale = scale_of(between);
  const double beyond_scale = scale_of(beyond);
  double margin = 0;
  for (std::int64_t f = 0; f < features; ++f) {
    margin += (between(f) * between_scale) * (beyond(f) * beyond_scale);
  }
  return margin > 0;
}

template <class T>
class NearestCenter {
 public:
  /// `centers` is [count, features], and must outlive this.
  NearestCenter(Isa isa, const T* centers, std::int64_t count, std::int64_t features)
      : isa_{isa},
        centers_{centers},
        count_{count},
        features_{features},
        columns_(static_cast<std::size_t>(divide_up(count, group) * group * features)) {
    for (std::int64_t c = 0; c < count; ++c) {
      double* const column = columns_.data() + (c / group * group * features) + (c % group);
      for (std::int64_t f = 0; f < features; ++f) column[f * group] = centers[(c * features) + f];
    }
  }

  /// The first of the centres that are nearest to a block's point.
  std::int64_t operator()(const T* point) const {
    // Two distances that are further apart than this are in the right order, despite rounding and
    // underflow, and `is_nearer` would agree.
    using Limits = std::numeric_limits<double>;
    const auto roundings = static_cast<double>(features_ + 4);
    const auto exceeds = [ratio = 1 + (4 * roundings * Limits::epsilon()),
                          gap = 4 * roundings * Limits::min()](double a, double b) {
      return a > (b * ratio) + gap;
    };

    std::int64_t best = 0;
    double least = 0;
    for (std::int64_t first = 0; first < count_; first += group) {
      double distances[group];
      measure(distances, point, first);
      for (std::int64_t c = first; c < std::min(first + group, count_); ++c) {
        const double distance = distances[c - first];
        if (c > 0 && exceeds(distance, least)) continue;
        if (c == 0 || exceeds(least, distance) || is_nearer(point, row(c), row(best), features_)) {
          best = c;
          least = distance;
        }
      }
    }
    return best;
  }

 private:
  /// How many centres are measured at once, each in a lane of its own.
  static constexpr std::int64_t group = 16;

  const T* row(std::int64_t center) const { return centers_ + (center * features_); }

  void measure(double* out, const T* point, std::int64_t first) const {
    vectorized(isa_, [=, features = features_, columns = columns_.data() + (first * features_)] {
      double totals[group] = {};
      for (std::int64_t f = 0; f < features; ++f) {
        const double x = point[f * block_points<T>];
        const double* const column = columns + (f * group);
        for (int c = 0; c < group; ++c) totals[c] += (x - column[c]) * (x - column[c]);
      }
      for (int c = 0; c < group; ++c) out[c] = totals[c];
    });
  }

  Isa isa_;
  const T* centers_;
  std::int64_t count_;
  std::int64_t features_;
  std::vector<double> columns_;  ///< [groups, features, group].
};

}  // namespace devsel::detail::cpu
