#pragma once

#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/cuda/launch/chunk.cuh>

namespace devsel::detail::gpu {

template <class T>
struct RowExponentials {
  T peak;
  double total;  ///< The sum of exp(element - peak), where `peak` is the row's maximum.
  Chunk<T> last;
};

/// Reads the row once. Subtracting its maximum keeps exp from overflowing, and a NaN propagates to
/// the whole row through the total. All the block's threads must call this.
template <class T>
__device__ __forceinline__ RowExponentials<T> sum_exponentials(const T* matrix,
                                                               const RowTeams<T>& plan,
                                                               std::int64_t row) {
  const auto greater = [](T a, T b) { return b > a ? b : a; };

  RowExponentials<T> own{-math::infinity<T>, 0, {}};
  DEVSEL_KEEP_ROLLED
  for (std::int64_t chunk = 0; chunk < plan.chunks; ++chunk) {
    const ChunkPlaces<T> places = plan.places(row, chunk);
    own.last = places.load(matrix + (row * plan.length));

    const T earlier = own.peak;
    places.for_each([&](int i) { own.peak = greater(own.peak, own.last[i]); });
    const T origin = own.peak == -math::infinity<T> ? 0 : own.peak;
    T sum = 0;
    places.for_each([&](int i) { sum += math::exp(own.last[i] - origin); });
    own.total = (own.total * math::exp(earlier - origin)) + sum;
  }

  const T peak = plan.teams.combine(own.peak, greater);
  return {peak, plan.teams.sum(own.total * math::exp(own.peak - peak)), own.last};
}

}  // namespace devsel::detail::gpu
