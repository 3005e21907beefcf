#pragma once

// A chunk is summed in its own type, and only the chunks' sums in double, which most GPUs are slow
// at.

#include <concepts>

#include <devsel/backend/cuda/launch/chunk.cuh>
#include <devsel/ops/normalization/kernel.hpp>

namespace devsel::detail::gpu {

/// The sums of the differences from `origin`, and of their squares.
template <class T>
__device__ __forceinline__ SumPair sums_about(double origin, const Chunk<T>& x,
                                              const ChunkPlaces<T>& places, bool centers) {
  if constexpr (std::same_as<T, float>) {
    // About an element of its own, as the origin could be far from them all.
    const float own = centers ? x[0] : 0;
    Sums<float> sums{};
    float largest = 0;
    float count = 0;
    places.for_each([&](int i) {
      const float offset = x[i] - own;
      sums = sums + Sums<float>{offset, offset * offset};
      largest = fmaxf(largest, fabsf(offset));
      ++count;
    });

    const bool squares_fit = largest == 0 || (largest > 1e-15F && largest < 1e15F);
    if (count == 0) return {};
    if (squares_fit) {
      const double shift = own - origin;
      const double first = sums.first + (count * shift);
      return {first, sums.second + (shift * (sums.first + first))};
    }
  }

  SumPair sums{};
  places.for_each([&](int i) {
    const double offset = x[i] - origin;
    sums = sums + SumPair{offset, offset * offset};
  });
  return sums;
}

}  // namespace devsel::detail::gpu
