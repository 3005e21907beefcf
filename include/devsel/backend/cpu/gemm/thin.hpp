#pragma once

// Kernels for products with very few rows or columns. These use each element of the large operand
// too rarely for packing to pay off, so they read it in place, along whichever direction is
// contiguous. Each kernel adds to `out`, and ignores the bias.

#include <cstddef>
#include <cstdint>

#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/simd/shuffle.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/core/config.hpp>

namespace devsel::detail::cpu {

/// How many rows or columns of B are read at once when A is one row: enough to keep the memory
/// system busy.
inline constexpr int streams = 8;

/// The rows of A whose dot products are taken together, when there is more than one.
inline constexpr int dot_rows = 4;

/// Adds `Count` rows of B, each scaled by its element of A's only row.
template <class S, int Count>
DEVSEL_ALWAYS_INLINE void add_scaled_rows(const Product<typename S::Scalar>& product,
                                          std::int64_t top) {
  using T = typename S::Scalar;
  using Vector = typename S::Vector;

  T* const out = product.out;
  const std::int64_t columns = product.b.columns;
  T factors[Count];
  const T* rows[Count];
  DEVSEL_UNROLL
  for (int i = 0; i < Count; ++i) {
    factors[i] = *product.a.at(0, top + i);
    rows[i] = product.b.at(top + i, 0);
  }

  std::int64_t column = 0;
  for (; column + S::lanes <= columns; column += S::lanes) {
    Vector sum{};
    Vector term;
    DEVSEL_UNROLL
    for (int i = 0; i < Count; ++i) {
      S::load(term, rows[i] + column);
      sum += factors[i] * term;
    }
    S::load(term, out + column);
    S::store(out + column, term + sum);
  }

  for (; column < columns; ++column) {
    T sum = 0;
    DEVSEL_UNROLL
    for (int i = 0; i < Count; ++i) sum += factors[i] * rows[i][column];
    out[column] += sum;
  }
}

/// For an A of one row, and a B with contiguous rows.
template <class S>
DEVSEL_ALWAYS_INLINE void combine_rows(const Product<typename S::Scalar>& product) {
  std::int64_t row = 0;
  for (; row + streams <= product.b.rows; row += streams) add_scaled_rows<S, streams>(product, row);
  for (; row < product.b.rows; ++row) add_scaled_rows<S, 1>(product, row);
}

/// Takes the dot products of up to `Rows` contiguous rows of A with every contiguous column of B,
/// `Columns` at a time.
template <class S, int Rows, int Columns>
DEVSEL_ALWAYS_INLINE void dot_products(const Product<typename S::Scalar>& product) {
  using T = typename S::Scalar;
  using Vector = typename S::Vector;

  const Block<T> a = product.a;
  const Block<T> b = product.b;
  const std::int64_t whole_depth = round_down(b.rows, S::lanes);

  // Rows and columns past the end repeat the last one, and are not stored.
  const T* rows[Rows];
  DEVSEL_UNROLL
  for (int i = 0; i < Rows; ++i) rows[i] = a.at(smaller(i, a.rows - 1), 0);

  for (std::int64_t left = 0; left < b.columns; left += Columns) {
    const std::int64_t count = smaller(Columns, b.columns - left);
    const T* columns[Columns];
    DEVSEL_UNROLL
    for (int j = 0; j < Columns; ++j) columns[j] = b.at(0, left + smaller(j, count - 1));

    Vector sums[Rows * Columns];
    DEVSEL_UNROLL
    for (Vector& sum : sums) sum = Vector{};

    for (std::int64_t step = 0; step < whole_depth; step += S::lanes) {
      DEVSEL_UNROLL
      for (int i = 0; i < Rows * Columns; ++i) {
        Vector x;
        Vector y;
        S::load(x, rows[i / Columns] + step);
        S::load(y, columns[i % Columns] + step);
        sums[i] += x * y;
      }
    }

    T totals[Rows * Columns];
    Shuffles<S>::sum_each(sums, totals);
    for (std::int64_t step = whole_depth; step < b.rows; ++step) {
      DEVSEL_UNROLL
      for (int i = 0; i < Rows * Columns; ++i)
        totals[i] += rows[i / Columns][step] * columns[i % Columns][step];
    }

    for (std::int64_t i = 0; i < a.rows; ++i) {
      T* out = product.out + i * product.out_row_stride + left;
      add_elements(out, out, totals + i * Columns, count);
    }
  }
}

/// Initialises every row of the output to the bias, whose elements are `stride` apart.
template <class T>
DEVSEL_OPTIMIZED void write_bias(const Product<T>& product, std::int64_t stride) {
  const auto& [a, b, bias, out, out_row_stride] = product;
  const std::size_t bytes = static_cast<std::size_t>(b.columns) * sizeof(T);

  for (std::int64_t row = 0; row < a.rows; ++row) {
    T* sums = out + row * out_row_stride;
    if (bias == nullptr) {
      __builtin_memset(sums, 0, bytes);
    } else if (stride == 1) {
      __builtin_memcpy(sums, bias, bytes);
    } else {
      for (std::int64_t i = 0; i < b.columns; ++i) sums[i] = bias[i * stride];
    }
  }
}

/// Runs one of the thin kernels on parts whose small operand and output stay in the cache.
template <class T>
DEVSEL_OPTIMIZED void multiply_thin(void (*kernel)(const Product<T>&), const Product<T>& product,
                                    std::int64_t bias_stride) {
  constexpr std::int64_t length = level1_cache_bytes / 2 / sizeof(T);
  const auto& [a, b, bias, out, out_row_stride] = product;

  write_bias(product, bias_stride);
  for (std::int64_t left = 0; left < b.columns; left += length) {
    for (std::int64_t front = 0; front < b.rows; front += length) {
      for (std::int64_t top = 0; top < a.rows; top += dot_rows) {
        kernel({a.part(top, front, dot_rows, length), b.part(front, left, length, length), nullptr,
                out + top * out_row_stride + left, out_row_stride});
      }
    }
  }
}

}  // namespace devsel::detail::cpu
