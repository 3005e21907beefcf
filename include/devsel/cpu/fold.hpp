#pragma once

#include <cstdint>

#include <devsel/core/config.hpp>

namespace devsel::detail::cpu {

/// Combines `term(i)` for i from 0 up to `count`, in a fixed order that can be vectorised.
template <class State, class Term, class Combine>
DEVSEL_ALWAYS_INLINE State fold(std::int64_t count, State identity, Term term, Combine combine) {
  constexpr int width = 16;
  State total = identity;
  std::int64_t i = 0;

  if (count / 2 >= width) {
    State lanes[width];
    for (State& lane : lanes) lane = identity;
    for (; i + width <= count; i += width) {
      for (int lane = 0; lane < width; ++lane) lanes[lane] = combine(lanes[lane], term(i + lane));
    }
    for (const State& lane : lanes) total = combine(total, lane);
  }
  for (; i < count; ++i) total = combine(total, term(i));
  return total;
}

/// The sum of `term(i)`, held in double.
template <class Term>
DEVSEL_ALWAYS_INLINE double sum_of(std::int64_t count, Term term) {
  return fold(count, 0.0, term, [](double a, double b) { return a + b; });
}

}  // namespace devsel::detail::cpu
