#pragma once

#include <cstddef>
#include <cstdint>

#include <devsel/backend/common/walk.hpp>
#include <devsel/core/integer_math.hpp>

namespace devsel::detail::cpu {

/// Calls `visit(offsets, length)` for each innermost run among elements `begin` to `end` of a walk.
template <std::size_t N, class Visit>
DEVSEL_ALWAYS_INLINE void for_each_run(const Walk<N>& walk, std::int64_t begin, std::int64_t end,
                                       Visit visit) {
  std::int64_t position[max_dims] = {};
  std::int64_t offsets[N] = {};
  if (begin > 0) walk.locate(begin, offsets);
  for (std::int64_t d = 0, rest = begin; rest > 0; rest /= walk.sizes[d++]) {
    position[d] = rest % walk.sizes[d];
  }

  while (true) {
    std::int64_t step = smaller(walk.sizes[0] - position[0], end - begin);
    visit(offsets, step);
    begin += step;
    if (begin == end) return;

    // Carry into the outer dimensions, as an odometer does.
    for (int d = 0; step > 0; ++d) {
      const bool wraps = position[d] + step == walk.sizes[d];
      const std::int64_t move = wraps ? -position[d] : step;
      position[d] += move;
      for (std::size_t i = 0; i < N; ++i) offsets[i] += move * walk.strides[d][i];
      step = wraps ? 1 : 0;
    }
  }
}

}  // namespace devsel::detail::cpu
