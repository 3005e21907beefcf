#pragma once

#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/ops/attention/cuda/tiles.cuh>

namespace devsel::detail::gpu {

/// The softmax of a thread's rows, which arrive a tile at a time (Milakov and Gimelshein, 2018).
template <class T>
struct RunningRows {
  using Part = TilePart<T>;

  T peaks[Part::size];
  T totals[Part::size] = {};

  __device__ RunningRows() {
    for (T& peak : peaks) peak = -math::infinity<T>;
  }

  __device__ T origin(int i) const { return peaks[i] == -math::infinity<T> ? 0 : peaks[i]; }
  __device__ T share(int i) const { return totals[i] == 0 ? 0 : 1 / totals[i]; }

  /// Turns the scores into their weights among all so far, and scales the earlier sums to match.
  __device__ __forceinline__ void add(Part& scores, Part& sums) {
    const auto greater = [](T a, T b) { return b > a ? b : a; };
#pragma unroll
    for (int i = 0; i < Part::size; ++i) {
      const T old_peak = peaks[i];
      for (const T score : scores.values[i]) peaks[i] = greater(peaks[i], score);
      peaks[i] = Part::across(peaks[i], greater);

      T added = 0;
      for (T& score : scores.values[i]) added += score = math::exp(score - origin(i));
      const T earlier = totals[i] * math::exp(old_peak - origin(i));
      totals[i] = earlier + Part::across(added, [](T a, T b) { return a + b; });

      const T each = share(i);
      const T kept = earlier * each;
      for (T& score : scores.values[i]) score *= each;
      for (T& sum : sums.values[i]) sum = kept == 0 ? 0 : sum * kept;
    }
  }
};

/// The tiles of a head's output.
template <class T>
__host__ __device__ Grid output_tiles(const AttentionHead<T>& head) {
  return {divide_up(head.query.rows, TilePart<T>::side),
          divide_up(head.value.columns, TilePart<T>::side)};
}

template <class T>
__global__ void __launch_bounds__(block_size, 1) attend_kernel(const Attend<T> attend) {
  using Part = TilePart<T>;
  constexpr int side = Part::side;
  __shared__ TileProducts<T> products;

  const Grid tiles = output_tiles(attend.first);
  for (const std::int64_t job : block_stride(attend.heads.count * tiles.rows * tiles.columns)) {
    HeadPlace place;
    attend.heads.locate(job / tiles.columns / tiles.rows, place.offsets);
    const AttentionHead<T> head = attend.first.at(place);
    // Late queries go first, since causal attention gives them more work.
    const std::int64_t top = (tiles.rows - 1 - (job / tiles.columns % tiles.rows)) * side;
    const std::int64_t column = job % tiles.columns * side;

    RunningRows<T> rows;
    Part sums;
    DEVSEL_KEEP_ROLLED
    for (std::int64_t left = 0; left < head.keys_before(top + side); left += side) {
      Part tile = products.dots(head.query.part(top, 0, side, head.query.columns), head.scale,
                                head.key.part(left, 0, side, head.key.columns), 1);
      Part::for_each([&](int i, int j) {
        tile.values[i][j] =
            masked_score(head, tile.values[i][j], top + Part::row(i), left + Part::column(j));
      });
      rows.add(tile, sums);
      Part::for_each([&](int i, int j) {
        tile.values[i][j] *=
            dropout_factor(head, tile.values[i][j], top + Part::row(i), left + Part::column(j));
      });
      products.add_weighted(sums, tile, head.value.part(left, column, side, side), 1,
                            head.hides_keys());
    }

    const std::int64_t first = place.offsets[HeadPlace::head] * head.query.rows;
    sums.write_to(attend.out + (first * head.value.columns),
                  {nullptr, head.query.rows, head.value.columns, 0, 0}, top, column,
                  [](T& out, T sum) { out = sum; });
#pragma unroll
    for (int i = 0; i < Part::size; ++i) {
      const std::int64_t row = top + Part::row(i);
      if (attend.scales == nullptr || column + Part::column(0) > 0 || row >= head.query.rows)
        continue;
      attend.scales[2 * (first + row)] = rows.origin(i);
      attend.scales[(2 * (first + row)) + 1] = rows.share(i);
    }
  }
}

}  // namespace devsel::detail::gpu
