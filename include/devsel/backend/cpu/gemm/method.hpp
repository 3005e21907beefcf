#pragma once

// Which kernels suit the sizes and strides of a product of floats.

#include <cstdint>

#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/gemm/blocked.hpp>
#include <devsel/backend/cpu/gemm/table.hpp>
#include <devsel/backend/cpu/gemm/thin.hpp>
#include <devsel/backend/cpu/simd/isa.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>

namespace devsel::detail::cpu {

/// The method is chosen once for the whole product, so that every thread sums in the same order.
enum class GemmMethod { bias_only, one_row, one_column, dots, shallow, blocked };

template <class T>
GemmMethod choose_method(const Block<T>& a, const Block<T>& b) {
  if (a.columns == 0) return GemmMethod::bias_only;

  const bool suits_dots = a.column_stride == 1 && b.row_stride == 1;
  if (a.rows == 1 && (suits_dots || b.column_stride == 1)) return GemmMethod::one_row;
  if (b.columns == 1 && (suits_dots || a.row_stride == 1)) return GemmMethod::one_column;

  // A dot product ends with a sum across SIMD lanes, which pays off only if the product is long.
  constexpr std::int64_t lanes = max_vector_bytes / sizeof(T);
  const bool is_thin = a.rows <= dot_rows || b.columns < lanes;
  if (suits_dots && is_thin && a.columns >= 6 * lanes) return GemmMethod::dots;

  const bool is_wide = b.column_stride == 1 && b.columns >= 2 * max_tile_width<T>;
  return is_wide && a.rows <= few_rows ? GemmMethod::shallow : GemmMethod::blocked;
}

/// For an A of one row. The bias has its elements `bias_stride` apart.
template <class T>
void multiply_row(const GemmKernels<T>& kernels, const Product<T>& row, std::int64_t bias_stride) {
  const bool suits_dots = row.a.column_stride == 1 && row.b.row_stride == 1;
  multiply_thin(suits_dots ? kernels.dot_one_row : kernels.combine_rows, row, bias_stride);
}

template <class T>
void multiply_floats(GemmMethod method, const GemmKernels<T>& kernels, const Product<T>& product) {
  const auto& [a, b, bias, out, out_row_stride] = product;
  switch (method) {
    case GemmMethod::bias_only: return write_bias(product, 1);
    case GemmMethod::one_row: return multiply_row(kernels, product, 1);
    case GemmMethod::one_column:
      // Compute the transposed product, which is one row, with the same bias for all its elements.
      return multiply_row(kernels, {b.transposed(), a.transposed(), bias, out, out_row_stride}, 0);
    case GemmMethod::dots: return multiply_thin(kernels.dot_several_rows, product, 1);
    case GemmMethod::shallow: return BlockedProduct<T>::run(kernels, product, shallow_depth);
    case GemmMethod::blocked:
      // A transposed A is packed again for each block of B, and shallower blocks are wider.
      return BlockedProduct<T>::run(kernels, product,
                                    max_tile_depth<T> / (a.column_stride > 1 ? 2 : 1));
  }
}

/// One product with a contiguous output, on the calling thread.
template <class T>
void multiply_matrices(const Product<T>& product) {
  multiply_floats(choose_method(product.a, product.b), gemm_kernels_for<T>(active_isa()), product);
}

}  // namespace devsel::detail::cpu
