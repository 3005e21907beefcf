#pragma once

// For a product with 8-bit weights, x is rounded to int16 with a scale for each block. That loses
// 256 times less than the weights' own rounding, and doubles the products that an instruction
// takes.

#include <cstdint>

#include <devsel/backend/common/narrow.hpp>
#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>

namespace devsel::detail::cpu {

inline constexpr std::int64_t pairs_per_block = quantized_block / 2;

/// Rounds one row, which it pads with zeros to whole blocks. A block that is not finite gets a
/// scale that is not finite.
template <class Pair>
void round_activations(const float* x, std::int64_t columns, Pair* pairs, float* scales) {
  vectorized([=] {
    for (std::int64_t first = 0; first < columns; first += quantized_block) {
      const FloatBlock block{x, first, columns};
      const float scale = scales[first / quantized_block] = block.largest() / 32767;
      std::int16_t rounded[quantized_block];
      block.round(scale, rounded);
      __builtin_memcpy(pairs + (first / 2), rounded, sizeof rounded);
    }
  });
}

}  // namespace devsel::detail::cpu
