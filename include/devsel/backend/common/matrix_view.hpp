#pragma once

#include <cstdint>

#include <devsel/core/config.hpp>
#include <devsel/core/integer_math.hpp>

namespace devsel::detail {

/// A rectangle of a read-only matrix.
template <class T>
struct MatrixView {
  const T* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t row_stride;
  std::int64_t column_stride;

  DEVSEL_HOST_DEVICE const T* at(std::int64_t row, std::int64_t column) const {
    return data + row * row_stride + column * column_stride;
  }

  /// The sub-block of the given size that starts at (row, column), clipped to this block's edges.
  DEVSEL_HOST_DEVICE MatrixView part(std::int64_t row, std::int64_t column, std::int64_t height,
                                     std::int64_t width) const {
    return {at(row, column), smaller(height, rows - row), smaller(width, columns - column),
            row_stride, column_stride};
  }

  DEVSEL_HOST_DEVICE MatrixView shifted(std::int64_t offset) const {
    return {data + offset, rows, columns, row_stride, column_stride};
  }

  DEVSEL_HOST_DEVICE MatrixView transposed() const {
    return {data, columns, rows, column_stride, row_stride};
  }
};

}  // namespace devsel::detail
