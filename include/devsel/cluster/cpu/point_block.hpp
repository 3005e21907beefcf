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

/// labels[p] = the first c with the least biases[c] + weights[c] . point p, for a whole block.
template <class T>
struct LeastScore {
  LaneIndex<T>* labels;
  const T* block;
  const T* next_block;  ///< Prefetched while this block is processed.
  const T* weights;     ///< [centers, features].
  const T* biases;
  std::int64_t centers;  ///< A multiple of center_group.
  std::int64_t features;
};

template <class T, int Bytes, int Vectors>
DEVSEL_ALWAYS_INLINE void find_least_scores(const LeastScore<T>& task) {
  using Values = Simd<T, Bytes>;
  using Indices = Simd<LaneIndex<T>, Bytes>;
  constexpr std::int64_t width = block_points<T>;
  constexpr std::int64_t lanes = Values::lanes;
  const std::int64_t features = task.features;

  std::int64_t pass = 0;
  for (std::int64_t first = 0; first < width; first += Vectors * lanes) {
    typename Values::Vector least[Vectors];
    typename Indices::Vector labels[Vectors] = {};
    DEVSEL_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      least[v] = typename Values::Vector{} + std::numeric_limits<T>::infinity();
    }

    for (std::int64_t group = 0; group < task.centers; group += center_group) {
      typename Values::Vector scores[center_group][Vectors] = {};
      const T* weights = task.weights + (group * features);

      // Only the first pass over a block misses the cache, so the memory bus would be idle during
      // the other passes. Each pass therefore prefetches a part of the next block.
      constexpr std::int64_t line = width / block_lines;
      const T* ahead = task.next_block + ((pass++ % block_lines) * features * line);

      std::int64_t f = 0;
      do {
        __builtin_prefetch(ahead + (f * line), 0, 2);
        typename Values::Vector x[Vectors];
        DEVSEL_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          Values::load(x[v], task.block + (f * width) + first + (v * lanes));
        }
        DEVSEL_UNROLL
        for (int c = 0; c < center_group; ++c) {
          DEVSEL_UNROLL
          for (int v = 0; v < Vectors; ++v) scores[c][v] += weights[(c * features) + f] * x[v];
        }
      } while (++f < features);

      DEVSEL_UNROLL
      for (int c = 0; c < center_group; ++c) {
        const auto label = typename Indices::Vector{} + static_cast<LaneIndex<T>>(group + c);
        DEVSEL_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          const auto score = scores[c][v] + task.biases[group + c];
          labels[v] = score < least[v] ? label : labels[v];
          least[v] = score < least[v] ? score : least[v];
        }
      }
    }

    DEVSEL_UNROLL
    for (int v = 0; v < Vectors; ++v) Indices::store(task.labels + first + (v * lanes), labels[v]);
  }
}

template <class T>
DEVSEL_OPTIMIZED void least_scores_with_baseline(const LeastScore<T>& task) {
  find_least_scores<T, 16, 2>(task);
}

template <class T>
DEVSEL_OPTIMIZED DEVSEL_TARGET_AVX2 void least_scores_with_avx2(const LeastScore<T>& task) {
  find_least_scores<T, 32, 2>(task);
}

template <class T>
DEVSEL_OPTIMIZED DEVSEL_TARGET_AVX512 void least_scores_with_avx512(const LeastScore<T>& task) {
  find_least_scores<T, 64, 4>(task);
}

template <class T>
void least_scores([[maybe_unused]] Isa isa, const LeastScore<T>& task) {
#ifdef DEVSEL_HAS_WIDE_KERNELS
  if (isa == Isa::avx512) return least_scores_with_avx512(task);
  if (isa == Isa::avx2) return least_scores_with_avx2(task);
#endif
  least_scores_with_baseline(task);
}

}  // namespace devsel::detail::cpu
