#pragma once

#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/cuda/launch/team.cuh>

namespace devsel::detail::gpu {

template <class T>
struct RowExponentials {
  T peak;
  double total;  ///< The sum of exp(element - peak), where `peak` is the row's maximum.
};

/// Subtracting the row's maximum keeps exp from overflowing. A NaN propagates to the whole row
/// through the total. All the block's threads must call this.
template <class T>
__device__ RowExponentials<T> sum_exponentials(const T* row, StridedRange share, Teams teams) {
  const auto greater = [](T a, T b) { return b > a ? b : a; };
  T peak = -math::infinity<T>;
  for (const std::int64_t i : share) peak = greater(peak, row[i]);
  peak = teams.combine(peak, greater);

  double total = 0;
  for (const std::int64_t i : share) total += math::exp(row[i] - peak);
  return {peak, teams.sum(total)};
}

}  // namespace devsel::detail::gpu
