#pragma once

// The CPU kernels of k-means. Points are stored in blocks, feature by feature, so that each SIMD
// lane handles one point. No lane is then idle, whatever the numbers of features and centres, and
// finding the nearest centre needs no shuffles.

#include <cstdint>
#include <limits>
#include <type_traits>

#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/simd/isa.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>

namespace devsel::detail::cpu {

inline constexpr int block_lines = 4;

/// Feature f of a block's point p is at [f * block_points + p].
template <class T>
inline constexpr int block_points = block_lines * static_cast<int>(cache_line_bytes / sizeof(T));

/// How many centres are scored at once.
inline constexpr int center_group = 4;

/// An integer type of the same width as T, so that their vectors have the same number of lanes.
template <class T>
using LaneIndex = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

inline constexpr int in_doubt = -1;

/// labels[p] = the c with the least biases[c] + weights[c] . (point p - origin), for a whole block,
/// or `in_doubt` unless every other c gives more than that plus `slack`.
template <class T>
struct LeastScore {
  LaneIndex<T>* labels;
  const T* block;
  const T* next_block;  ///< Prefetched while this block is processed.
  const T* weights;     ///< [centers, features].
  const T* biases;
  std::int64_t centers;  ///< A multiple of center_group.
  std::int64_t features;
  T slack;
  const T* origin = nullptr;  ///< Null for zero.
  T* shifted = nullptr;       ///< With an origin, room for a block.
};

/// Adds feature f's terms to the scores of a group of centres, for some vectors of points. With
/// `Shifts`, it subtracts the origin from the points, and stores them for the other groups.
template <bool Shifts, bool IsFirst, class T, class Vector, int Vectors>
DEVSEL_ALWAYS_INLINE void add_terms(Vector (&scores)[center_group][Vectors],
                                    const LeastScore<T>& task, std::int64_t group, const T* points,
                                    std::int64_t f) {
  using Values = Simd<T, sizeof(Vector)>;
  const std::int64_t start = f * block_points<T>;

  Vector x[Vectors];
  DEVSEL_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    Values::load(x[v], points + start + (v * Values::lanes));
    if constexpr (Shifts) {
      x[v] -= task.origin[f];
      Values::store(task.shifted + start + (v * Values::lanes), x[v]);
    }
  }
  DEVSEL_UNROLL
  for (int c = 0; c < center_group; ++c) {
    const T weight = task.weights[((group + c) * task.features) + f];
    const T bias = task.biases[group + c];
    DEVSEL_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      scores[c][v] = IsFirst ? bias + (weight * x[v]) : scores[c][v] + (weight * x[v]);
    }
  }
}

/// Sets a group's scores, and prefetches a line from `ahead` for each feature.
template <bool Shifts, class T, class Scores>
DEVSEL_ALWAYS_INLINE void score_group(Scores& scores, const LeastScore<T>& task, std::int64_t group,
                                      const T* points, const T* ahead) {
  __builtin_prefetch(ahead, 0, 2);
  add_terms<Shifts, true>(scores, task, group, points, 0);
  for (std::int64_t f = 1; f < task.features; ++f) {
    __builtin_prefetch(ahead + (f * (block_points<T> / block_lines)), 0, 2);
    add_terms<Shifts, false>(scores, task, group, points, f);
  }
}

template <class T, int Bytes, int Vectors>
DEVSEL_ALWAYS_INLINE bool find_least_scores(const LeastScore<T> task) {
  using Vector = typename Simd<T, Bytes>::Vector;
  using Indices = Simd<LaneIndex<T>, Bytes>;
  using IndexVector = typename Indices::Vector;
  constexpr std::int64_t width = block_points<T>;
  constexpr std::int64_t lanes = Indices::lanes;

  // Each centre whose score is within the slack of the least adds `one` plus its index to a point's
  // votes. That takes fewer floating-point instructions than tracking the second least score.
  const IndexVector one = IndexVector{} + static_cast<LaneIndex<T>>(task.centers);
  const IndexVector two = one + one;

  IndexVector all_labels{};
  std::int64_t pass = 0;
  for (std::int64_t first = 0; first < width; first += Vectors * lanes) {
    Vector least[Vectors];
    IndexVector votes[Vectors] = {};
    DEVSEL_UNROLL
    for (int v = 0; v < Vectors; ++v) least[v] = Vector{} + std::numeric_limits<T>::infinity();

    IndexVector vote = one;
    const T* points = task.block + first;
    for (std::int64_t group = 0; group < task.centers; group += center_group) {
      // Only the first pass over a block misses the cache, so the memory bus would be idle during
      // the other passes. Each pass therefore prefetches a part of the next block.
      constexpr std::int64_t line = width / block_lines;
      const T* ahead = task.next_block + ((pass++ % block_lines) * task.features * line);

      Vector scores[center_group][Vectors];
      if (group == 0 && task.origin != nullptr) {
        score_group<true>(scores, task, group, points, ahead);
        points = task.shifted;
      } else {
        score_group<false>(scores, task, group, points, ahead);
      }

      DEVSEL_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        static_assert(center_group == 4);
        const Vector front = scores[0][v] < scores[1][v] ? scores[0][v] : scores[1][v];
        const Vector back = scores[2][v] < scores[3][v] ? scores[2][v] : scores[3][v];
        Vector lowest = front < back ? front : back;
        lowest = lowest < least[v] ? lowest : least[v];
        const Vector ceiling = lowest + task.slack;

        // The cap keeps the votes from overflowing. A comparison with NaN rules nothing out.
        votes[v] = votes[v] < two ? votes[v] : two;
        votes[v] = least[v] > ceiling ? IndexVector{} : votes[v];
        least[v] = lowest;
        DEVSEL_UNROLL
        for (int c = 0; c < center_group; ++c) {
          votes[v] += scores[c][v] > ceiling ? IndexVector{} : vote + c;
        }
      }
      vote += center_group;
    }

    DEVSEL_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const IndexVector labels = votes[v] < two ? votes[v] - one : IndexVector{} + in_doubt;
      Indices::store(task.labels + first + (v * lanes), labels);
      all_labels |= labels;
    }
  }

  // Wider words take fewer steps to combine.
  const auto words = reinterpret_cast<typename Simd<std::uint64_t, Bytes>::Vector>(all_labels);
  std::uint64_t any = 0;
  DEVSEL_UNROLL
  for (int i = 0; i < Bytes / 8; ++i) any |= words[i];
  return static_cast<LaneIndex<T>>(any | (any >> 32)) == in_doubt;
}

template <class T>
DEVSEL_OPTIMIZED bool least_scores_with_baseline(const LeastScore<T>& task) {
  return find_least_scores<T, 16, 2>(task);
}

template <class T>
DEVSEL_OPTIMIZED DEVSEL_TARGET_AVX2 bool least_scores_with_avx2(const LeastScore<T>& task) {
  return find_least_scores<T, 32, 2>(task);
}

template <class T>
DEVSEL_OPTIMIZED DEVSEL_TARGET_AVX512 bool least_scores_with_avx512(const LeastScore<T>& task) {
  return find_least_scores<T, 64, 4>(task);
}

/// Returns whether any point is in doubt.
template <class T>
bool least_scores([[maybe_unused]] Isa isa, const LeastScore<T>& task) {
#ifdef DEVSEL_HAS_WIDE_KERNELS
  if (isa == Isa::avx512) return least_scores_with_avx512(task);
  if (isa == Isa::avx2) return least_scores_with_avx2(task);
#endif
  return least_scores_with_baseline(task);
}

}  // namespace devsel::detail::cpu
