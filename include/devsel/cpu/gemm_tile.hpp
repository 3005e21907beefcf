#pragma once

#include <cstdint>

#include <devsel/core/config.hpp>
#include <devsel/cpu/simd.hpp>

namespace devsel::detail::cpu {

/// The most rows in a tile. A is read through one address register for each.
inline constexpr int tile_rows = 6;

/// out = addend + a x b, for a piece of the output that fits in registers.
template <class T>
struct Tile {
  std::int64_t rows;
  std::int64_t depth;  ///< At least 1.
  const T* a;
  std::int64_t a_row_stride;
  std::int64_t a_column_stride;
  const T* b;  ///< This and the rest have contiguous rows of whole vectors.
  std::int64_t b_row_stride;
  const T* addend;  ///< The bias, with a stride of 0, or what `out` holds so far.
  std::int64_t addend_row_stride;
  T* out;
  std::int64_t out_row_stride;
};

/// Multiplies a tile that is `Vectors` wide and has `Rows` rows, or one fewer: sharing a kernel
/// between two heights halves the code to compile.
template <class S, int Rows, int Vectors>
DEVSEL_ALWAYS_INLINE void multiply_tile(const Tile<typename S::Scalar>& tile) {
  using T = typename S::Scalar;
  using Vector = typename S::Vector;

  // A missing last row repeats the one before it, and is not stored.
  std::int64_t a_offsets[Rows];
  Vector sums[Rows][Vectors];
  DEVSEL_UNROLL
  for (int row = 0; row < Rows; ++row) {
    a_offsets[row] = (row < Rows - 1 ? row : tile.rows - 1) * tile.a_row_stride;
    DEVSEL_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[row][v] = Vector{};
  }

  std::int64_t step = 0;
  do {
    const T* a = tile.a + step * tile.a_column_stride;
    const T* b = tile.b + step * tile.b_row_stride;

    Vector b_row[Vectors];
    DEVSEL_UNROLL
    for (int v = 0; v < Vectors; ++v) S::load(b_row[v], b + v * S::lanes);

    DEVSEL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      DEVSEL_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[row][v] += a[a_offsets[row]] * b_row[v];
    }
  } while (++step < tile.depth);

  const Tile<T> place = tile;  // Or each store would force its fields to be loaded again.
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
