#pragma once

#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/integer_math.hpp>
#include <devsel/ops/distance/kernel/pair.hpp>

namespace devsel::detail {

/// Two contiguous batches of points: a[batch, a_count, features] and b[batch, b_count, features].
template <class T>
struct PointSets {
  const T* a;
  const T* b;
  std::int64_t a_count;
  std::int64_t b_count;
  std::int64_t features;

  /// `row` counts the points of `a` in all the batches. `column` counts those of `b` in one.
  DEVSEL_HOST_DEVICE PointPair<T> pair(std::int64_t row, std::int64_t column) const {
    return {a + (row * features), b + (((row / a_count * b_count) + column) * features), features};
  }
};

/// The root of |a|^2 + |b|^2 - 2 a.b, or -1 where cancellation would cost that more than four bits,
/// or where a square is out of range.
struct DistanceFromProduct {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T product, T a_square, T b_square) const {
    const T both = a_square + b_square;
    const T square = both - (2 * product);
    const T least = (both / 16) + (math::least_normal<T> * T{0x1p40});
    const T trusted = math::select(square > least, math::sqrt(square), T{-1});
    return math::select(square < math::infinity<T>, trusted, T{-1});
  }
};

/// Computes each distance that is still negative from its two points.
template <FloatingPoint T>
struct MissingDistances : VectorizedColumns {
  Grid grid;
  T* distances;
  PointSets<T> points;
  double p;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t column) const {
    T& distance = distances[(row * points.b_count) + column];
    if (distance < 0) distance = static_cast<T>(points.pair(row, column).distance(p));
  }
};

/// Adds the gradient of the points `a` to `out`, for a p above 0. An item is `width` features of
/// one point. Pairs with a gradient of 0 are skipped.
template <FloatingPoint T>
struct DistanceGradient : VectorizedColumns {
  Grid grid;
  double* out;
  const T* grad;
  const T* distances;
  bool has_transposed_distances;  ///< They are [batch, b_count, a_count].
  PointSets<T> points;
  double p;
  std::int64_t width;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t column) const {
    const std::int64_t first = column * width;
    const std::int64_t end = smaller(first + width, points.features);

    DEVSEL_KEEP_ROLLED
    for (std::int64_t j = 0; j < points.b_count; ++j) {
      const T weight = grad[(row * points.b_count) + j];
      if (weight == 0) continue;

      const T distance = distance_of(row, j);
      if (distance == 0) continue;
      add_pair(out + (row * points.features), points.pair(row, j), first, end, weight, distance);
    }
  }

 private:
  DEVSEL_HOST_DEVICE T distance_of(std::int64_t row, std::int64_t column) const {
    if (!has_transposed_distances) return distances[(row * points.b_count) + column];
    const std::int64_t other = (row / points.a_count * points.b_count) + column;
    return distances[(other * points.a_count) + (row % points.a_count)];
  }

  DEVSEL_HOST_DEVICE void add_pair(double* totals, PointPair<T> pair, std::int64_t first,
                                   std::int64_t end, double weight, double distance) const {
    const auto add = [=](auto term) {
      DEVSEL_KEEP_ROLLED
      for (std::int64_t k = first; k < end; ++k) totals[k] += term(pair.gap(k));
    };
    const auto with_sign = [](double size, double gap) {
      return math::select(gap > 0, size, math::select(gap < 0, -size, gap));
    };

    if (p == 2 && math::is_finite(weight / distance)) {
      add([rate = weight / distance](double gap) { return rate * gap; });
    } else if (p == 1) {
      add([=](double gap) { return with_sign(weight, gap); });
    } else if (p == math::infinity<double>) {
      add([=](double gap) {
        return math::select(static_cast<T>(math::abs(gap)) == distance, with_sign(weight, gap),
                            0.0);
      });
    } else {
      add([=, power = p - 1](double gap) {
        return with_sign(weight * math::pow(math::abs(gap) / distance, power), gap);
      });
    }
  }
};

/// Lists the places above the diagonal of a square matrix, row by row.
struct UpperTrianglePlaces {
  Grid grid;
  std::int64_t* out;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t column) const {
    const std::int64_t place = (row * grid.columns) + column;
    if (column > row) out[place - ((row + 1) * (row + 2) / 2)] = place;
  }
};

using DistanceKernels =
    Concat<FunctorOps<Map, DistanceFromProduct>, TypedOps<MissingDistances, DistanceGradient>,
           TypeList<UntypedOp<UpperTrianglePlaces>>>;

}  // namespace devsel::detail
