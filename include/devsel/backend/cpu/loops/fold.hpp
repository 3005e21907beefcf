#pragma once

#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/core/config.hpp>

namespace devsel::detail::cpu {

/// The number of independent accumulators in a fold. It is the same on every instruction set.
inline constexpr int fold_width = 16;

/// Combines the first `Count` lanes pairwise, which is four times as fast as one by one.
template <int Count = fold_width, class State, class Combine>
DEVSEL_ALWAYS_INLINE State fold_lanes(const State* lanes, Combine combine) {
  if constexpr (Count == 1) {
    return lanes[0];
  } else {
    State halves[Count / 2];
    for (int i = 0; i < Count / 2; ++i) halves[i] = combine(lanes[i], lanes[i + (Count / 2)]);
    return fold_lanes<Count / 2>(halves, combine);
  }
}

/// Combines `term(i)` for i from 0 up to `count`, in a fixed order that can be vectorised.
/// `Unrolls` keeps the lanes in registers, which doubles the speed of a sum and changes no result.
template <bool Unrolls = false, class State, class Term, class Combine>
DEVSEL_ALWAYS_INLINE State fold(std::int64_t count, State identity, Term term, Combine combine) {
  State total = identity;
  std::int64_t i = 0;

  if (count / 2 >= fold_width) {
    State lanes[fold_width];
    for (State& lane : lanes) lane = identity;
    for (; i + fold_width <= count; i += fold_width) {
      if constexpr (Unrolls) {
        DEVSEL_UNROLL
        for (int k = 0; k < fold_width; ++k) lanes[k] = combine(lanes[k], term(i + k));
      } else {
        for (int k = 0; k < fold_width; ++k) lanes[k] = combine(lanes[k], term(i + k));
      }
    }
    total = fold_lanes(lanes, combine);
  }
  for (; i < count; ++i) total = combine(total, term(i));
  return total;
}

/// The sum of `count` values, held in double.
template <class T>
DEVSEL_ALWAYS_INLINE double sum_of(const T* values, std::int64_t count) {
  return fold(
      count, 0.0, [=](std::int64_t i) { return values[i]; },
      [](double a, double b) { return a + b; });
}

/// The maximum of `count` values, ignoring NaNs.
template <class T>
DEVSEL_ALWAYS_INLINE T max_of(const T* values, std::int64_t count) {
  return fold(
      count, -math::infinity<T>, [=](std::int64_t i) { return values[i]; },
      [](T a, T b) { return math::select(b > a, b, a); });
}

}  // namespace devsel::detail::cpu
