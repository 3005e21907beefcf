#pragma once

// The inner loops of a depthwise convolution, which work on the padded planes of one channel.

#include <cstddef>
#include <cstdint>

#include <devsel/backend/cpu/gemm/kernels.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/ops/convolution/cpu/plane_map.hpp>

namespace devsel::detail::cpu {

/// Taps that read one below another. A tile loads each of their inputs once for them all.
struct TapRun {
  static constexpr int longest = 4;

  std::int64_t offset;  ///< Where the first one reads.
  std::int64_t length;
  std::int64_t weights[longest];  ///< Indices into the filter.
};

/// The vectors in a tile. The planes of most image models have a multiple of 7 rows.
inline constexpr int filter_tile_rows = 7;

/// For each position of a plane, the sum over some taps of a weight times a shifted input. It is
/// computed in tiles of vectors that lie one below another, or side by side if rows are few.
template <class T>
struct PlaneFilter {
  AxisRange positions;
  std::int64_t step;   ///< From one vector of a tile to the next.
  std::int64_t width;  ///< The positions in each step that are wanted.
  Table<TapRun> runs;

  PlaneFilter(const PlaneMap& map, std::int64_t lanes)
      : positions{map.positions()}, step{map.pitch}, width{map.columns.size()} {
    const std::int64_t upright =
        divide_up(map.rows.size(), filter_tile_rows) * divide_up(width, lanes);
    const std::int64_t flat = divide_up(positions.size(), filter_tile_rows * lanes);
    if (2 * upright > 3 * flat) step = width = lanes;
  }

  /// Taps should come column by column. With a stride of 2, two runs grow in turn.
  void add_tap(std::int64_t weight, std::int64_t offset) {
    for (std::size_t back = 1; back <= 2 && back <= runs.size(); ++back) {
      TapRun& run = runs[runs.size() - back];
      if (run.length == TapRun::longest || run.offset + (run.length * step) != offset) continue;
      run.weights[run.length++] = weight;
      return;
    }
    runs.push_back({offset, 1, {weight}});
  }

  /// How far the last tile may read and write past the last position.
  std::int64_t overrun() const { return (filter_tile_rows * step) + max_vector_bytes; }
};

template <class S, int Length, class T, class Vector>
DEVSEL_ALWAYS_INLINE void add_tap_run(Vector (&sums)[filter_tile_rows], const TapRun& run,
                                      const T* weights, const T* in, std::int64_t step) {
  T factors[Length];
  DEVSEL_UNROLL
  for (int tap = 0; tap < Length; ++tap) factors[tap] = weights[run.weights[tap]];

  in += run.offset;
  DEVSEL_UNROLL
  for (int row = 0; row < filter_tile_rows + Length - 1; ++row) {
    Vector input;
    S::load(input, in);
    in += step;
    DEVSEL_UNROLL
    for (int tap = 0; tap < Length; ++tap) {
      const int target = row - tap;
      if (target >= 0 && target < filter_tile_rows) sums[target] += factors[tap] * input;
    }
  }
}

/// `out` starts at the filter's first position, and `planes` at position 0.
template <class S, class T = typename S::Scalar>
DEVSEL_ALWAYS_INLINE void filter_plane(const PlaneFilter<T>& filter, T* out, const T* planes,
                                       const T* weights) {
  const std::int64_t step = filter.step;
  const std::int64_t width = filter.width;
  const std::int64_t size = filter.positions.size();
  const TapRun* first_run = filter.runs.data();
  const TapRun* end_of_runs = first_run + filter.runs.size();
  planes += filter.positions.begin;

  for (std::int64_t top = 0; top < size; top += filter_tile_rows * step) {
    for (std::int64_t corner = top; corner < top + width; corner += S::lanes) {
      typename S::Vector sums[filter_tile_rows];
      DEVSEL_UNROLL
      for (auto& sum : sums) sum = typename S::Vector{};

      for (const TapRun* run = first_run; run != end_of_runs; ++run) {
        switch (run->length) {
          case 1: add_tap_run<S, 1>(sums, *run, weights, planes + corner, step); break;
          case 2: add_tap_run<S, 2>(sums, *run, weights, planes + corner, step); break;
          case 3: add_tap_run<S, 3>(sums, *run, weights, planes + corner, step); break;
          default: add_tap_run<S, 4>(sums, *run, weights, planes + corner, step);
        }
      }

      DEVSEL_UNROLL
      for (int row = 0; row < filter_tile_rows; ++row) {
        S::store(out + corner + (row * step), sums[row]);
      }
    }
  }
}

/// The taps that `correlate_plane` takes at once, which wastes little for 9, 25 or 49 of them.
inline constexpr int correlated_taps = 5;

/// For each tap, adds the products of `grad` with that tap's inputs to a vector of `totals`.
template <class S, class T = typename S::Scalar>
DEVSEL_ALWAYS_INLINE void correlate_plane(T* totals, const T* grad, const T* planes,
                                          const std::int64_t* offsets, AxisRange positions) {
  typename S::Vector sums[correlated_taps];
  DEVSEL_UNROLL
  for (auto& sum : sums) sum = typename S::Vector{};

  for (std::int64_t position = positions.begin; position < positions.end; position += S::lanes) {
    typename S::Vector factor;
    S::load(factor, grad + position);
    DEVSEL_UNROLL
    for (int tap = 0; tap < correlated_taps; ++tap) {
      typename S::Vector input;
      S::load(input, planes + offsets[tap] + position);
      sums[tap] += factor * input;
    }
  }

  DEVSEL_UNROLL
  for (int tap = 0; tap < correlated_taps; ++tap) {
    typename S::Vector total;
    S::load(total, totals + (tap * S::lanes));
    S::store(totals + (tap * S::lanes), total + sums[tap]);
  }
}

template <class T>
struct PlaneKernels {
  std::int64_t lanes;
  void (*filter)(const PlaneFilter<T>&, T*, const T*, const T*);
  void (*correlate)(T*, const T*, const T*, const std::int64_t*, AxisRange);
};

template <class Target, class T>
constexpr void fill_table(PlaneKernels<T>& kernels) {
  using S = typename Target::template Vectors<T>;
  kernels.lanes = S::lanes;
  kernels.filter = &Target::template call<&filter_plane<S>>;
  kernels.correlate = &Target::template call<&correlate_plane<S>>;
}

}  // namespace devsel::detail::cpu
