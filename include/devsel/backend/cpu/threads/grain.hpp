#pragma once

#include <cstdint>

#include <devsel/core/integer_math.hpp>

namespace devsel::detail::cpu {

/// Below this many elements, waking another thread costs more than it saves.
inline constexpr std::int64_t elements_per_thread = 32768;

/// The `grain` for parallel_for when each item covers `elements` elements.
constexpr std::int64_t grain_for(std::int64_t elements) {
  return divide_up(elements_per_thread, larger(elements, 1));
}

}  // namespace devsel::detail::cpu
