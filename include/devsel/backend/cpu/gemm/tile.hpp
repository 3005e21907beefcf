#pragma once

#include <cstdint>

#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/simd/prefetch_list.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/core/config.hpp>

namespace devsel::detail::cpu {

/// The most rows in a tile. Each row of A needs its own address register.
inline constexpr int tile_rows = 6;

/// The most vectors in a tile's row, on any instruction set.
inline constexpr int max_tile_vectors = 4;

template <class T>
inline constexpr std::int64_t max_tile_width = max_vector_bytes / sizeof(T) * max_tile_vectors;

/// The deepest tile whose rows of A stay in the level 1 cache while B streams through it.
template <class T>
inline constexpr std::int64_t max_tile_depth = 2048 / sizeof(T);

template <class T>
alignas(cache_line_bytes) inline constexpr T no_addend[max_tile_width<T>] = {};

/// out = addend + a x b, for a piece of the output that fits in registers. The rows of B, the
/// addend and the output are contiguous, and made of whole vectors.
template <class T>
struct TileSums {
  using Scalar = T;

  std::int64_t rows;
  std::int64_t depth;  ///< At least 1.
  const T* addend;     ///< The bias, with a stride of 0, or what `out` holds so far.
  std::int64_t addend_row_stride;
  T* out;
  std::int64_t out_row_stride;
  const T* const* ahead = nullptr;
  std::int64_t ahead_count = 0;
  std::int64_t steps_per_prefetch = 0;

  DEVSEL_ALWAYS_INLINE void set_prefetch_list(const PrefetchList<T>& list) {
    ahead = list.runs();
    ahead_count = list.size();
    steps_per_prefetch = larger(depth / (ahead_count + 1), 1);
  }
};

/// A tile whose operands are strided.
template <class T>
struct Tile : TileSums<T> {
  const T* a;
  std::int64_t a_row_stride;
  std::int64_t a_column_stride;
  const T* b;
  std::int64_t b_row_stride;

  DEVSEL_ALWAYS_INLINE std::int64_t a_row(std::int64_t row) const { return row * a_row_stride; }
  DEVSEL_ALWAYS_INLINE const T* a_at(std::int64_t step) const { return a + step * a_column_stride; }
  DEVSEL_ALWAYS_INLINE const T* b_at(std::int64_t step) const { return b + step * b_row_stride; }
};

/// Where one step of the depth reads A and B.
struct TileStep {
  std::int64_t a;
  std::int64_t b;
};

/// A tile whose operands are located through tables of offsets, as a convolution's patches are.
template <class T>
struct IndirectTile : TileSums<T> {
  const T* a;
  std::int64_t a_rows[tile_rows];
  const T* b;
  const TileStep* steps;

  DEVSEL_ALWAYS_INLINE std::int64_t a_row(std::int64_t row) const { return a_rows[row]; }
  DEVSEL_ALWAYS_INLINE const T* b_at(std::int64_t step) const { return b + steps[step].b; }

  DEVSEL_ALWAYS_INLINE const T* a_at(std::int64_t step) const {
    const T* column = a + steps[step].a;
    asm("" : "+r"(column));  // Otherwise GCC adds the step's offset again for each row.
    return column;
  }
};

/// Multiplies a tile that is `Vectors` wide and has `Rows` rows, or one fewer: sharing a kernel
/// between two heights halves the code to compile.
template <class S, int Rows, int Vectors, class AnyTile>
DEVSEL_ALWAYS_INLINE void multiply_tile(const AnyTile& tile) {
  using T = typename S::Scalar;
  using Vector = typename S::Vector;

  // A missing last row repeats the one before it, and is not stored.
  std::int64_t a_offsets[Rows];
  Vector sums[Rows][Vectors];
  DEVSEL_UNROLL
  for (int row = 0; row < Rows; ++row) {
    a_offsets[row] = tile.a_row(row < Rows - 1 ? row : tile.rows - 1);
    DEVSEL_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[row][v] = Vector{};
  }

  std::int64_t step = 0;
  std::int64_t fetched = 0;
  do {
    std::int64_t pause = tile.depth;
    if (fetched < tile.ahead_count) {
      PrefetchList<T>::fetch(tile.ahead[fetched++]);
      pause = step + tile.steps_per_prefetch;
    }

    do {
      const T* a = tile.a_at(step);
      const T* b = tile.b_at(step);

      Vector b_row[Vectors];
      DEVSEL_UNROLL
      for (int v = 0; v < Vectors; ++v) S::load(b_row[v], b + v * S::lanes);

      DEVSEL_UNROLL
      for (int row = 0; row < Rows; ++row) {
        DEVSEL_UNROLL
        for (int v = 0; v < Vectors; ++v)
          S::multiply_add(sums[row][v], a[a_offsets[row]], b_row[v]);
      }
    } while (++step < pause);
  } while (step < tile.depth);

  const TileSums<T> place = tile;  // A copy, or each store would force its fields to be reloaded.
  DEVSEL_UNROLL
  for (int row = 0; row < Rows; ++row) {
    if (row == Rows - 1 && place.rows < Rows) continue;
    DEVSEL_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      Vector addend;
      S::load(addend, place.addend + row * place.addend_row_stride + v * S::lanes);
      S::store(place.out + row * place.out_row_stride + v * S::lanes, addend + sums[row][v]);
    }
  }
}

}  // namespace devsel::detail::cpu
