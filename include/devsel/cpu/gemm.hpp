#pragma once

// The CPU's matrix product: picks a method, and shares the work among threads.

#include <cstdint>
#include <type_traits>

#include <devsel/core/dtype.hpp>
#include <devsel/cpu/gemm_blocked.hpp>
#include <devsel/cpu/gemm_kernels.hpp>
#include <devsel/cpu/gemm_split.hpp>
#include <devsel/cpu/isa.hpp>
#include <devsel/cpu/parallel.hpp>
#include <devsel/kernels/gemm.hpp>

namespace devsel::detail::cpu {

/// For integers, which wrap around, and for a depth of zero.
template <class T>
void multiply_plainly(const Product<T>& product) {
  const auto& [a, b, bias, out, out_row_stride] = product;

  for (std::int64_t row = 0; row < a.rows; ++row) {
    T* sums = out + row * out_row_stride;
    for (std::int64_t i = 0; i < b.columns; ++i) sums[i] = bias == nullptr ? T{0} : bias[i];

    if constexpr (std::is_integral_v<T>) {
      using Unsigned = std::make_unsigned_t<T>;
      for (std::int64_t step = 0; step < a.columns; ++step) {
        const auto factor = static_cast<Unsigned>(*a.at(row, step));
        for (std::int64_t i = 0; i < b.columns; ++i) {
          const auto term = factor * static_cast<Unsigned>(*b.at(step, i));
          sums[i] = static_cast<T>(static_cast<Unsigned>(sums[i]) + term);
        }
      }
    }
  }
}

enum class GemmMethod { plain, row_times_matrix, matrix_times_column, blocked };

/// Whether the vector kernels can read a vector with this stride and a matrix with these.
constexpr bool suits_vector_kernels(std::int64_t vector_stride, std::int64_t depth_stride,
                                    std::int64_t output_stride) {
  return output_stride == 1 || (vector_stride == 1 && depth_stride == 1);
}

template <class T>
GemmMethod choose_method(const Gemm<T>& gemm) {
  const auto& a = gemm.a;
  const auto& b = gemm.b;
  if (std::is_integral_v<T> || gemm.k == 0) return GemmMethod::plain;
  if (gemm.m == 1 && suits_vector_kernels(a.column_stride, b.row_stride, b.column_stride)) {
    return GemmMethod::row_times_matrix;
  }
  if (gemm.n == 1 && suits_vector_kernels(b.row_stride, a.column_stride, a.row_stride)) {
    return GemmMethod::matrix_times_column;
  }
  return GemmMethod::blocked;
}

/// out = x x matrix + bias, where `bias` may be null.
template <class T>
DEVSEL_OPTIMIZED void multiply_vector(const GemmKernels<T>& kernels, const Block<T>& x,
                                      const Block<T>& matrix, const T* bias,
                                      std::int64_t bias_stride, T* out) {
  // Cutting a long sum limits its rounding error; cutting the output keeps it in the cache.
  constexpr std::int64_t depth = 1 << 14;
  constexpr std::int64_t width = 16384 / sizeof(T);
  const bool dots = x.column_stride == 1 && matrix.row_stride == 1;
  const auto kernel = dots ? kernels.dot_columns : kernels.combine_rows;

  for (std::int64_t i = 0; i < matrix.columns; ++i)
    out[i] = bias == nullptr ? 0 : bias[i * bias_stride];
  for (std::int64_t left = 0; left < matrix.columns; left += width) {
    for (std::int64_t front = 0; front < matrix.rows; front += depth) {
      kernel({x.at(0, front), x.column_stride, matrix.part(front, left, depth, width), out + left});
    }
  }
}

template <class T>
void multiply(GemmMethod method, [[maybe_unused]] Isa isa, const Product<T>& product) {
  if (method == GemmMethod::plain) return multiply_plainly(product);

  if constexpr (std::is_floating_point_v<T>) {
    const GemmKernels<T>& kernels = gemm_kernels<T>(isa);
    const auto& [a, b, bias, out, out_row_stride] = product;
    if (method == GemmMethod::row_times_matrix) {
      multiply_vector(kernels, a, b, bias, 1, out);
    } else if (method == GemmMethod::matrix_times_column) {
      multiply_vector(kernels, b.transposed(), a.transposed(), bias, 0, out);
    } else {
      BlockedProduct<T>::run(kernels, product);
    }
  }
}

/// A batch of A that is one tall matrix, times a single B, is one product: B is packed only once.
template <class T>
Gemm<T> merge_batch(Gemm<T> gemm) {
  if (gemm.batch == 1 || gemm.b.batch_stride != 0) return gemm;

  if (gemm.m == 1) gemm.a.row_stride = gemm.a.batch_stride;
  if (gemm.a.batch_stride == gemm.m * gemm.a.row_stride) {
    gemm.m *= gemm.batch;
    gemm.batch = 1;
  }
  return gemm;
}

template <class T>
Product<T> product_for(const Gemm<T>& gemm, const GemmPiece& piece) {
  const auto& [matrix, top, left, rows, columns] = piece;
  Block<T> a{gemm.a.data, rows, gemm.k, gemm.a.row_stride, gemm.a.column_stride};
  Block<T> b{gemm.b.data, gemm.k, columns, gemm.b.row_stride, gemm.b.column_stride};
  if (gemm.k > 0) {  // An empty operand may be null.
    a.data += matrix * gemm.a.batch_stride + top * a.row_stride;
    b.data += matrix * gemm.b.batch_stride + left * b.column_stride;
  }

  const T* bias = gemm.bias == nullptr ? nullptr : gemm.bias + left;
  return {a, b, bias, gemm.out + (matrix * gemm.m + top) * gemm.n + left, gemm.n};
}

/// Multiplies with the kernels for `isa`, which the CPU must support.
template <Number T>
void run(const Gemm<T>& request, Isa isa) {
  if (request.batch == 0 || request.m == 0 || request.n == 0) return;

  const Gemm<T> gemm = merge_batch(request);
  const GemmMethod method = choose_method(gemm);
  const GemmSplit split{gemm.batch, gemm.m, gemm.n, gemm.k, sizeof(T)};

  parallel_for(split.pieces(), split.grain(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) {
      multiply(method, isa, product_for(gemm, split.piece(index)));
    }
  });
}

/// The result depends on the instruction set, but not on the number of threads.
template <Number T>
void run(const Gemm<T>& gemm) {
  run(gemm, active_isa());
}

}  // namespace devsel::detail::cpu
