#pragma once

// Packing copies a block of an operand into the order in which tiles read it.

#include <cstdint>

#include <devsel/core/config.hpp>
#include <devsel/cpu/gemm_tile.hpp>
#include <devsel/cpu/simd.hpp>

namespace devsel::detail::cpu {

/// A rectangle of a read-only matrix.
template <class T>
struct Block {
  const T* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t row_stride;
  std::int64_t column_stride;

  DEVSEL_ALWAYS_INLINE const T* at(std::int64_t row, std::int64_t column) const {
    return data + row * row_stride + column * column_stride;
  }

  /// The given size, or less at the edges.
  DEVSEL_ALWAYS_INLINE Block part(std::int64_t row, std::int64_t column, std::int64_t height,
                                  std::int64_t width) const {
    return {at(row, column), smaller(height, rows - row), smaller(width, columns - column),
            row_stride, column_stride};
  }

  DEVSEL_ALWAYS_INLINE Block transposed() const {
    return {data, columns, rows, column_stride, row_stride};
  }
};

/// Packs B as panels of `Vectors` vectors' width, each of them row-major. A last vector that the
/// columns do not fill is padded with zeros.
template <class S, int Vectors>
class PanelPacker {
  using T = typename S::Scalar;
  using Vector = typename S::Vector;

 public:
  DEVSEL_ALWAYS_INLINE static void pack(const Block<T>& source, T* panels) {
    const PanelPacker packer{source, panels};
    const Block<T>& b = packer.b_;

    // The vector paths do the top left corner that they can reach, and leave the edges.
    const std::int64_t whole_columns = b.columns / lanes * lanes;
    std::int64_t rows_done = 0;
    if (b.column_stride == 1) {
      rows_done = b.rows;
      packer.copy_rows(whole_columns);
    } else if (b.row_stride == 1) {
      rows_done = b.rows / lanes * lanes;
      packer.transpose_squares(rows_done, whole_columns);
    }

    for (std::int64_t column = 0; column < b.columns; column += lanes) {
      packer.gather_vectors(column < whole_columns ? rows_done : 0, column);
    }
  }

 private:
  static constexpr std::int64_t lanes = S::lanes;
  static constexpr std::int64_t width = Vectors * lanes;

  DEVSEL_ALWAYS_INLINE PanelPacker(const Block<T>& b, T* panels) : b_{b}, panels_{panels} {}

  DEVSEL_ALWAYS_INLINE T* place(std::int64_t row, std::int64_t column) const {
    const std::int64_t within_panel = column & (width - 1);
    return panels_ + (column - within_panel) * b_.rows + row * width + within_panel;
  }

  DEVSEL_ALWAYS_INLINE void copy_rows(std::int64_t columns) const {
    constexpr std::int64_t band = 8;
    for (std::int64_t top = 0; top < b_.rows; top += band) {
      const std::int64_t bottom = smaller(top + band, b_.rows);
      for (std::int64_t column = 0; column < columns; column += lanes) {
        for (std::int64_t row = top; row < bottom; ++row) {
          Vector vector;
          S::load(vector, b_.data + row * b_.row_stride + column);
          S::store(place(row, column), vector);
        }
      }
    }
  }

  DEVSEL_ALWAYS_INLINE void transpose_squares(std::int64_t rows, std::int64_t columns) const {
    for (std::int64_t column = 0; column < columns; column += lanes) {
      for (std::int64_t row = 0; row < rows; row += lanes) {
        Vector square[lanes];
        const T* from = b_.data + column * b_.column_stride + row;
        DEVSEL_UNROLL
        for (int i = 0; i < lanes; ++i) S::load(square[i], from + i * b_.column_stride);

        S::transpose(square);
        DEVSEL_UNROLL
        for (int i = 0; i < lanes; ++i) S::store(place(row, column) + i * width, square[i]);
      }
    }
  }

  /// One vector's width of columns, an element at a time.
  DEVSEL_ALWAYS_INLINE void gather_vectors(std::int64_t first_row, std::int64_t column) const {
    const std::int64_t count = smaller(lanes, b_.columns - column);
    for (std::int64_t row = first_row; row < b_.rows; ++row) {
      T* to = place(row, column);
      S::store(to, Vector{});
      for (std::int64_t i = 0; i < count; ++i) to[i] = *b_.at(row, column + i);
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
