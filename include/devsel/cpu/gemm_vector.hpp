#pragma once

// Products with one row or one column. Each element of the matrix is used once, so it is read in
// place, along whichever direction is contiguous, and several streams at a time.

#include <cstdint>

#include <devsel/core/config.hpp>
#include <devsel/cpu/gemm_pack.hpp>
#include <devsel/cpu/simd.hpp>

namespace devsel::detail::cpu {

inline constexpr int streams = 8;

/// out += x x matrix, where `out` is contiguous.
template <class T>
struct VectorProduct {
  const T* x;
  std::int64_t x_stride;
  Block<T> matrix;
  T* out;
};

/// Adds `Rows` rows of the matrix, each scaled by its element of x.
template <class S, int Rows>
DEVSEL_ALWAYS_INLINE void add_scaled_rows(const VectorProduct<typename S::Scalar>& product,
                                          std::int64_t top) {
  using T = typename S::Scalar;
  using Vector = typename S::Vector;

  T factors[Rows];
  const T* rows[Rows];
  DEVSEL_UNROLL
  for (int i = 0; i < Rows; ++i) {
    factors[i] = product.x[(top + i) * product.x_stride];
    rows[i] = product.matrix.at(top + i, 0);
  }

  std::int64_t column = 0;
  for (; column + S::lanes <= product.matrix.columns; column += S::lanes) {
    Vector sum{};
    Vector term;
    DEVSEL_UNROLL
    for (int i = 0; i < Rows; ++i) {
      S::load(term, rows[i] + column);
      sum += factors[i] * term;
    }
    S::load(term, product.out + column);
    S::store(product.out + column, term + sum);
  }

  for (; column < product.matrix.columns; ++column) {
    T sum = 0;
    DEVSEL_UNROLL
    for (int i = 0; i < Rows; ++i) sum += factors[i] * rows[i][column];
    product.out[column] += sum;
  }
}

/// For a matrix with contiguous rows.
template <class S>
DEVSEL_ALWAYS_INLINE void combine_rows(const VectorProduct<typename S::Scalar>& source) {
  const auto product = source;

  std::int64_t row = 0;
  for (; row + streams <= product.matrix.rows; row += streams) {
    add_scaled_rows<S, streams>(product, row);
  }
  for (; row < product.matrix.rows; ++row) add_scaled_rows<S, 1>(product, row);
}

/// For a matrix with contiguous columns, and a contiguous x.
template <class S>
DEVSEL_ALWAYS_INLINE void dot_columns(const VectorProduct<typename S::Scalar>& source) {
  using T = typename S::Scalar;
  using Vector = typename S::Vector;

  const VectorProduct<T> product = source;
  const Block<T>& matrix = product.matrix;
  const std::int64_t whole_rows = matrix.rows / S::lanes * S::lanes;

  for (std::int64_t left = 0; left < matrix.columns; left += streams) {
    // Columns past the end repeat the last one, and are not stored.
    const std::int64_t count = smaller(streams, matrix.columns - left);
    const T* columns[streams];
    Vector sums[streams];
    DEVSEL_UNROLL
    for (int i = 0; i < streams; ++i) {
      columns[i] = matrix.at(0, left + smaller(i, count - 1));
      sums[i] = Vector{};
    }

    for (std::int64_t row = 0; row < whole_rows; row += S::lanes) {
      Vector x;
      S::load(x, product.x + row);
      DEVSEL_UNROLL
      for (int i = 0; i < streams; ++i) {
        Vector term;
        S::load(term, columns[i] + row);
        sums[i] += x * term;
      }
    }

    T totals[streams];
    DEVSEL_UNROLL
    for (int i = 0; i < streams; ++i) totals[i] = S::sum(sums[i]);

    for (std::int64_t i = 0; i < count; ++i) {
      const T* column = matrix.at(0, left + i);
      T total = totals[i];
      for (std::int64_t row = whole_rows; row < matrix.rows; ++row) {
        total += product.x[row] * column[row];
      }
      product.out[left + i] += total;
    }
  }
}

}  // namespace devsel::detail::cpu
