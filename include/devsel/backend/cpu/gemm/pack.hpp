#pragma once

// Packing copies a block of an operand into the order in which tiles read it.

#include <cstdint>

#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/gemm/tile.hpp>
#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/simd/shuffle.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/core/config.hpp>

namespace devsel::detail::cpu {

/// Packs B as row-major panels that are `Vectors` vectors wide. If the columns end part-way through
/// a vector, its remaining lanes are initialised too, but their products are never stored.
template <class S, int Vectors>
class PanelPacker {
  using T = typename S::Scalar;
  using Vector = typename S::Vector;

 public:
  DEVSEL_ALWAYS_INLINE static void pack(const Block<T>& source, T* panels) {
    const PanelPacker packer{source, panels};
    if (source.column_stride == 1) {
      packer.copy_rows();
    } else if (source.row_stride == 1 && source.rows >= lanes) {
      packer.transpose_squares();
    } else {
      packer.gather();
    }
  }

 private:
  static constexpr std::int64_t lanes = S::lanes;
  static constexpr std::int64_t width = Vectors * lanes;

  DEVSEL_ALWAYS_INLINE PanelPacker(const Block<T>& b, T* panels) : b_{b}, panels_{panels} {}

  DEVSEL_ALWAYS_INLINE T* place(std::int64_t row, std::int64_t column) const {
    const std::int64_t panel_start = round_down(column, width);
    return panels_ + panel_start * b_.rows + row * width + (column - panel_start);
  }

  /// Copies a few rows at a time, so that both reads and writes move through memory in order.
  DEVSEL_ALWAYS_INLINE void copy_rows() const {
    constexpr std::int64_t band = 8;
    const std::int64_t whole_columns = round_down(b_.columns, lanes);

    for (std::int64_t top = 0; top < b_.rows; top += band) {
      const std::int64_t bottom = smaller(top + band, b_.rows);
      for (std::int64_t column = 0; column < whole_columns; column += lanes) {
        for (std::int64_t row = top; row < bottom; ++row) {
          Vector vector;
          S::load(vector, b_.data + row * b_.row_stride + column);
          S::store(place(row, column), vector);
        }
      }
    }

    if (whole_columns == b_.columns) return;
    for (std::int64_t row = 0; row < b_.rows; ++row) {
      T* to = place(row, whole_columns);
      S::store(to, Vector{});
      S::copy_part(to, b_.data + row * b_.row_stride + whole_columns, b_.columns - whole_columns);
    }
  }

  /// Transposes B in squares of `lanes`. At the bottom edge, the last square overlaps the one above
  /// it; at the right edge, the last column is repeated.
  DEVSEL_ALWAYS_INLINE void transpose_squares() const {
    for (std::int64_t column = 0; column < b_.columns; column += lanes) {
      const std::int64_t last = b_.columns - column - 1;
      for (std::int64_t next_row = 0; next_row < b_.rows; next_row += lanes) {
        const std::int64_t row = smaller(next_row, b_.rows - lanes);
        const T* from = b_.data + column * b_.column_stride + row;

        Vector square[lanes];
        DEVSEL_UNROLL
        for (int i = 0; i < lanes; ++i)
          S::load(square[i], from + smaller(i, last) * b_.column_stride);

        Shuffles<S>::transpose(square);
        T* to = place(row, column);
        DEVSEL_UNROLL
        for (int i = 0; i < lanes; ++i) S::store(to + i * width, square[i]);
      }
    }
  }

  DEVSEL_ALWAYS_INLINE void gather() const {
    for (std::int64_t column = 0; column < b_.columns; column += lanes) {
      const std::int64_t count = smaller(lanes, b_.columns - column);
      for (std::int64_t row = 0; row < b_.rows; ++row) {
        T* to = place(row, column);
        S::store(to, Vector{});
        for (std::int64_t i = 0; i < count; ++i) to[i] = *b_.at(row, column + i);
      }
    }
  }

  Block<T> b_;
  T* panels_;
};

/// Packs A as strips of `tile_rows` rows, each of them column-major.
template <class T>
DEVSEL_OPTIMIZED void pack_strips(const Block<T> a, T* strips) {
  const std::int64_t whole_rows = a.row_stride == 1 ? a.rows / tile_rows * tile_rows : 0;

  for (std::int64_t column = 0; column < a.columns; ++column) {
    // Columns are far apart, and the hardware does not prefetch across pages.
    constexpr std::int64_t ahead = 16;
    if (column + ahead < a.columns) prefetch(a.at(0, column + ahead), whole_rows);

    T* to = strips + column * tile_rows;
    for (std::int64_t top = 0; top < whole_rows; top += tile_rows) {
      __builtin_memcpy(to + top * a.columns, a.at(top, column), tile_rows * sizeof(T));
    }
    for (std::int64_t top = whole_rows; top < a.rows; top += tile_rows) {
      const std::int64_t count = smaller(tile_rows, a.rows - top);
      for (std::int64_t i = 0; i < count; ++i) to[top * a.columns + i] = *a.at(top + i, column);
    }
  }
}

}  // namespace devsel::detail::cpu
