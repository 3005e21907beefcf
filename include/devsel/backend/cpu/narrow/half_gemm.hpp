#pragma once

#include <cstdint>

#include <devsel/backend/common/gemm.hpp>
#include <devsel/backend/cpu/loops/convert.hpp>
#include <devsel/backend/cpu/narrow/pairs.hpp>
#include <devsel/backend/cpu/narrow/product.hpp>
#include <devsel/backend/cpu/scratch.hpp>

namespace devsel::detail {
namespace cpu {

/// Calls `multiply(bias, out)` with both in float, whatever the type of the result.
template <class Multiply>
void with_float_result(const HalfGemm& gemm, Multiply multiply) {
  *gemm.is_done = true;
  if (gemm.result == DType::float32)
    return multiply(static_cast<const float*>(gemm.bias), static_cast<float*>(gemm.out));

  const std::int64_t count = gemm.batch * gemm.m * gemm.n;
  const Scratch<float> room{count + gemm.n};
  float* const bias = gemm.bias != nullptr ? room.data() + count : nullptr;
  if (bias != nullptr) widen_run(gemm.result, bias, gemm.bias, gemm.n);

  multiply(bias, room.data());
  parallel_for(count, elements_per_thread, [&](std::int64_t begin, std::int64_t end) {
    narrow_run(gemm.result, static_cast<std::uint16_t*>(gemm.out) + begin, room.data() + begin,
               end - begin);
  });
}

/// For contiguous rows times the transpose of a contiguous matrix, which is then not copied.
template <HalfPrecision W>
void multiply_by_weights(const HalfGemm& gemm, const float* bias, float* out) {
  const Scratch<float> x{gemm.m * gemm.k};
  for (std::int64_t row = 0; row < gemm.m; ++row)
    widen_run(dtype_of<W>, x.data() + (row * gemm.k), gemm.a.data + (row * gemm.a.row_stride),
              gemm.k);

  const NarrowMatrix<W> weights{reinterpret_cast<const W*>(gemm.b.data), gemm.n, gemm.k};
  run_on_cpu(NarrowProduct<W, float>{out, x.data(), gemm.m, weights, bias});
}

}  // namespace cpu

/// A template, so that a program without half precision does not compile it.
template <std::same_as<HalfGemm> Request>
void run_on_cpu(const Request& gemm) {
#ifdef DEVSEL_HAS_PAIR_KERNELS
  const bool is_large = gemm.m >= many_rows && gemm.n >= many_rows;
  if (is_large && gemm.operands == DType::bfloat16 &&
      cpu::dot_products_for(cpu::active_isa()).bfloat16) {
    return cpu::with_float_result(
        gemm, [&](const float* bias, float* out) { cpu::multiply_pairs(gemm, bias, out); });
  }
#endif

  // With more rows than this, widening all the weights at once costs less.
  constexpr std::int64_t most_rows = 256;
  const bool is_linear = gemm.batch == 1 && gemm.a.column_stride == 1 && gemm.b.row_stride == 1 &&
                         gemm.b.column_stride == gemm.k;
  if (!is_linear || gemm.m > most_rows) return;

  cpu::with_float_result(gemm, [&](const float* bias, float* out) {
    if (gemm.operands == DType::float16) return cpu::multiply_by_weights<Half>(gemm, bias, out);
    cpu::multiply_by_weights<BFloat16>(gemm, bias, out);
  });
}

}  // namespace devsel::detail
