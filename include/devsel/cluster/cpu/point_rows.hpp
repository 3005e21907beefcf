#pragma once

// Kernels that combine a block of points (see point_block.hpp) with row-major data.

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cpu/simd/shuffle.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/cluster/cpu/point_block.hpp>
#include <devsel/cluster/kernel.hpp>

namespace devsel::detail::cpu {

/// A row for each point of a block.
template <class T>
using BlockRows = const T * [block_points<T>];

/// The kernels that transpose are memory-bound, so the narrowest vectors are enough on every CPU.
template <class T>
using Narrow = Simd<T, 16>;

/// Transposes one row for each vector lane, and calls `use(f, column)` for each feature f.
template <class T, class Use>
DEVSEL_ALWAYS_INLINE void for_each_column(const T* const* rows, std::int64_t features, Use use) {
  constexpr int lanes = Narrow<T>::lanes;
  typename Narrow<T>::Vector square[lanes];

  std::int64_t f = 0;
  for (; f + lanes <= features; f += lanes) {
    DEVSEL_UNROLL
    for (int i = 0; i < lanes; ++i) Narrow<T>::load(square[i], rows[i] + f);
    Shuffles<Narrow<T>>::transpose(square);
    DEVSEL_UNROLL
    for (int i = 0; i < lanes; ++i) use(f + i, square[i]);
  }
  for (; f < features; ++f) {
    typename Narrow<T>::Vector column{};
    DEVSEL_UNROLL
    for (int i = 0; i < lanes; ++i) column[i] = rows[i][f];
    use(f, column);
  }
}

/// The kernels that transpose access a block in strides that the hardware prefetcher does not
/// predict, so each step prefetches a part of the next block.
template <class T>
DEVSEL_ALWAYS_INLINE void prefetch_next_block(const T* next_block, int p, std::int64_t f,
                                              std::int64_t features) {
  __builtin_prefetch(next_block + (p * features) + (f * Narrow<T>::lanes), 0, 2);
}

/// The total and the greatest of the squared distances of a block's points from an origin.
template <class T>
struct BlockSquares {
  double total;
  T greatest;
};

/// Sets each point to its row. The total leaves out the padding, after the first `points`.
template <class T>
BlockSquares<T> fill_block(T* block, const T* next_block, const BlockRows<T>& rows, const T* origin,
                           std::int64_t points, std::int64_t features) {
  BlockSquares<T> result{};
  for (int p = 0; p < block_points<T>; p += Narrow<T>::lanes) {
    typename Narrow<T>::Vector squares{};
    for_each_column(rows + p, features, [&](std::int64_t f, const auto& column) {
      prefetch_next_block(next_block, p, f, features);
      Narrow<T>::store(block + p + (f * block_points<T>), column);
      const auto x = column - origin[f];
      squares += x * x;
    });
    for (int i = 0; i < Narrow<T>::lanes && p + i < points; ++i) {
      result.total += squares[i];
      result.greatest = std::max(result.greatest, T{squares[i]});
    }
  }
  return result;
}

/// Writes each point's squared distance from its row.
template <class T>
void distances_from_rows(T* out, const T* block, const T* next_block, const BlockRows<T>& rows,
                         std::int64_t features, cluster::Scale<T> scale) {
  for (int p = 0; p < block_points<T>; p += Narrow<T>::lanes) {
    typename Narrow<T>::Vector total{};
    for_each_column(rows + p, features, [&](std::int64_t f, const auto& column) {
      prefetch_next_block(next_block, p, f, features);
      typename Narrow<T>::Vector x;
      Narrow<T>::load(x, block + p + (f * block_points<T>));
      x = scale.is_one() ? x - column
                         : ((x * scale.before) - (column * scale.before)) * scale.after;
      total += x * x;
    });
    Narrow<T>::store(out + p, total);
  }
}

/// Writes each point's squared distance from the one `row`.
template <class T>
void distances_from_row(Isa isa, T* out, const T* block, const T* row, std::int64_t features,
                        cluster::Scale<T> scale) {
  constexpr int width = block_points<T>;
  const auto measure = [=](auto difference) {
    vectorized(isa, [=] {
      T totals[width] = {};
      for (std::int64_t f = 0; f < features; ++f) {
        // Unrolling by lines keeps the totals in registers.
        DEVSEL_UNROLL
        for (int first = 0; first < width; first += width / block_lines) {
          for (int p = first; p < first + (width / block_lines); ++p) {
            const T x = difference(block[(f * width) + p], row[f]);
            totals[p] += x * x;
          }
        }
      }
      for (int p = 0; p < width; ++p) out[p] = totals[p];
    });
  };
  if (scale.is_one()) return measure([](T a, T b) { return a - b; });
  measure([scale](T a, T b) { return ((a * scale.before) - (b * scale.before)) * scale.after; });
}

}  // namespace devsel::detail::cpu
