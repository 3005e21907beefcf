#pragma once

// The CPU's matrix product: divides a batch among the threads.

#include <cstdint>
#include <type_traits>

#include <devsel/backend/common/gemm.hpp>
#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/gemm/method.hpp>
#include <devsel/backend/cpu/gemm/split.hpp>
#include <devsel/backend/cpu/gemm/table.hpp>
#include <devsel/backend/cpu/gemm/thin.hpp>
#include <devsel/backend/cpu/simd/isa.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/core/dtype.hpp>

namespace devsel::detail::cpu {

/// Integers wrap around.
template <class T>
void multiply_integers(const Product<T>& product) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto& [a, b, bias, out, out_row_stride] = product;

  write_bias(product, 1);
  for (std::int64_t row = 0; row < a.rows; ++row) {
    T* sums = out + row * out_row_stride;
    for (std::int64_t step = 0; step < a.columns; ++step) {
      const auto factor = static_cast<Unsigned>(*a.at(row, step));
      for (std::int64_t i = 0; i < b.columns; ++i) {
        const auto term = factor * static_cast<Unsigned>(*b.at(step, i));
        sums[i] = static_cast<T>(static_cast<Unsigned>(sums[i]) + term);
      }
    }
  }
}

/// If the batch of A can be viewed as one tall matrix, and they all share one B, merges the batch
/// into a single product, so that B is packed only once.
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

/// Calls `multiply_piece(product)` on pieces that cover the output, in parallel.
template <class T, class MultiplyPiece>
void parallel_gemm(const Gemm<T>& gemm, MultiplyPiece multiply_piece) {
  const GemmSplit split{gemm.batch, gemm.m, gemm.n, gemm.k, sizeof(T)};
  parallel_for(split.pieces(), split.grain(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) {
      multiply_piece(product_for(gemm, split.piece(index)));
    }
  });
}

/// Multiplies with the kernels for `isa`, which the CPU must support.
template <Number T>
void multiply(const Gemm<T>& request, [[maybe_unused]] Isa isa) {
  if (request.batch == 0 || request.m == 0 || request.n == 0) return;

  const Gemm<T> gemm = merge_batch(request);
  if constexpr (std::is_integral_v<T>) {
    parallel_gemm(gemm, [](const Product<T>& piece) { multiply_integers(piece); });
  } else {
    const Product<T> whole = product_for(gemm, {0, 0, 0, gemm.m, gemm.n});
    const GemmMethod method = choose_method(whole.a, whole.b);
    const auto& kernels = gemm_kernels_for<T>(isa);
    parallel_gemm(gemm, [&](const Product<T>& piece) { multiply_floats(method, kernels, piece); });
  }
}

}  // namespace devsel::detail::cpu

namespace devsel::detail {

/// The result depends on the instruction set, but not on the number of threads.
template <Number T>
void run_on_cpu(const Gemm<T>& gemm) {
  cpu::multiply(gemm, cpu::active_isa());
}

}  // namespace devsel::detail
