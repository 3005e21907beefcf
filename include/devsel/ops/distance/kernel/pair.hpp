#pragma once

#include <cstdint>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/math.hpp>

namespace devsel::detail {

/// Two points, whose distance is computed in double from the differences of their features.
template <class T>
struct PointPair {
  const T* a;
  const T* b;
  std::int64_t features;

  DEVSEL_HOST_DEVICE double gap(std::int64_t k) const { return double{a[k]} - double{b[k]}; }

  DEVSEL_HOST_DEVICE double distance(double p) const {
    if (p == 0) return total([](double gap) { return math::select(gap != 0, 1.0, 0.0); });
    if (p == 1) return total([](double gap) { return math::abs(gap); });
    if (p == 2) {
      const double squares = total([](double gap) { return gap * gap; });
      const bool is_in_range = squares > 0x1p-900 && squares < 0x1p900;
      if (is_in_range || sizeof(T) < sizeof(double)) return math::sqrt(squares);
    }
    return scaled_distance(p);
  }

 private:
  /// Independent partial sums let the CPU use vectors.
  template <class Term>
  DEVSEL_HOST_DEVICE double total(Term term) const {
    double sum = 0;
    std::int64_t k = 0;

#ifndef __CUDA_ARCH__
    constexpr int width = 8;
    if (features >= width) {
      double lanes[width] = {};
      for (; k + width <= features; k += width) {
        for (int lane = 0; lane < width; ++lane) lanes[lane] += term(gap(k + lane));
      }
      for (const double lane : lanes) sum += lane;
    }
#endif
    DEVSEL_KEEP_ROLLED
    for (; k < features; ++k) sum += term(gap(k));
    return sum;
  }

  /// Dividing by the widest gap keeps the powers from overflowing.
  DEVSEL_HOST_DEVICE double scaled_distance(double p) const {
    double widest = 0;
    DEVSEL_KEEP_ROLLED
    for (std::int64_t k = 0; k < features; ++k) widest = Maximum{}(widest, math::abs(gap(k)));
    if (p == math::infinity<double> || widest == 0 || !math::is_finite(widest)) return widest;

    double sum = 0;
    DEVSEL_KEEP_ROLLED
    for (std::int64_t k = 0; k < features; ++k) sum += math::pow(math::abs(gap(k)) / widest, p);
    return widest * math::pow(sum, 1 / p);
  }
};

}  // namespace devsel::detail
