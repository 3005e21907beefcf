#pragma once

// The product of bfloat16 matrices with AVX-512 BF16. Two neighbours along the depth fill a float's
// place, so the float product's packing and blocking serve unchanged, with another instruction in
// its tiles.

#include <cstdint>
#include <optional>

#include <devsel/backend/common/gemm.hpp>
#include <devsel/backend/cpu/gemm/gemm.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
#define DEVSEL_HAS_PAIR_KERNELS

namespace devsel::detail::cpu {

struct PairTarget : Avx512Target {
  struct Pairs : Simd<float, 64> {
    /// It reads subnormal operands as zeros.
    DEVSEL_TARGET_AVX512 static void multiply_add(Vector& sum, const float& pair,
                                                  const Vector& pairs) {
      Vector repeated;
      asm("vbroadcastss %1, %0" : "=v"(repeated) : "m"(pair));
      asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(pairs), "v"(repeated));
    }
  };

  template <class>
  using Vectors = Pairs;

  template <auto Kernel, class... Arguments>
  DEVSEL_OPTIMIZED DEVSEL_TARGET_AVX512 __attribute__((flatten)) static void call(
      Arguments... arguments) {
    Kernel(arguments...);
  }
};

/// A batch of [lines, depth] as [lines, pairs]. It is copied unless its pairs lie ready in memory.
class PairMatrices {
 public:
  PairMatrices(const Matrices<std::uint16_t>& x, std::int64_t batch, std::int64_t lines,
               std::int64_t depth) {
    const auto address = reinterpret_cast<std::uintptr_t>(x.data);
    if (x.column_stride == 1 && (depth | x.row_stride | x.batch_stride) % 2 == 0 &&
        address % sizeof(float) == 0) {
      pairs = {reinterpret_cast<const float*>(x.data), x.batch_stride / 2, x.row_stride / 2, 1};
      return;
    }

    const std::int64_t count = divide_up(depth, 2);
    const std::int64_t distinct = x.batch_stride == 0 ? 1 : batch;
    std::uint32_t* const out = copy_.emplace(distinct * count * lines).data();
    pairs = {reinterpret_cast<const float*>(out), distinct == 1 ? 0 : count * lines, 1, lines};

    parallel_for(distinct * count, grain_for(lines), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        const std::int64_t step = i % count * 2;
        const std::uint16_t* first =
            x.data + (i / count * x.batch_stride) + (step * x.column_stride);
        interleave(out + (i * lines), first, step + 1 < depth ? first + x.column_stride : nullptr,
                   x.row_stride, lines);
      }
    });
  }

  Matrices<float> pairs = {};

 private:
  /// A null `second` stands for zeros.
  static void interleave(std::uint32_t* out, const std::uint16_t* first,
                         const std::uint16_t* second, std::int64_t stride, std::int64_t count) {
    if (stride == 1 && second != nullptr) {
      return run_with_avx512([=] {
        for (std::int64_t i = 0; i < count; ++i)
          out[i] = first[i] | (std::uint32_t{second[i]} << 16);
      });
    }
    for (std::int64_t i = 0; i < count; ++i)
      out[i] =
          first[i * stride] | (second != nullptr ? std::uint32_t{second[i * stride]} << 16 : 0);
  }

  std::optional<Scratch<std::uint32_t>> copy_;
};

template <class T>
Matrices<T> transposed(const Matrices<T>& x) {
  return {x.data, x.batch_stride, x.column_stride, x.row_stride};
}

template <class Target = PairTarget>
const TileKernels<Tile<float>>& pair_tiles() {
  static constexpr auto tiles = make_table<TileKernels<Tile<float>>, Target>();
  return tiles;
}

/// The CPU must have AVX-512 BF16.
template <class Target = PairTarget>
void multiply_pairs(const HalfGemm& gemm, const float* bias, float* out) {
  GemmKernels<float> kernels = gemm_kernels_for<float>(Isa::avx512);
  kernels.tiles = pair_tiles<Target>();

  const PairMatrices a{gemm.a, gemm.batch, gemm.m, gemm.k};
  const PairMatrices b{transposed(gemm.b), gemm.batch, gemm.n, gemm.k};
  const Gemm<float> whole{gemm.batch,          gemm.m, gemm.n, divide_up(gemm.k, 2), a.pairs,
                          transposed(b.pairs), bias,   out};
  parallel_gemm(merge_batch(whole), [&](const Product<float>& piece) {
    multiply_floats(GemmMethod::blocked, kernels, piece);
  });
}

}  // namespace devsel::detail::cpu

#endif
