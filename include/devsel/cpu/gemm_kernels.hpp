#pragma once

// The matrix product's kernels, compiled for each instruction set and gathered in a table. The code
// that calls them is then compiled only once.

#include <cstdint>

#include <devsel/cpu/block.hpp>
#include <devsel/cpu/gemm_pack.hpp>
#include <devsel/cpu/gemm_thin.hpp>
#include <devsel/cpu/gemm_tile.hpp>
#include <devsel/cpu/isa.hpp>
#include <devsel/cpu/simd.hpp>

namespace devsel::detail::cpu {

/// The most vectors in a tile's row, on any instruction set.
inline constexpr int max_tile_vectors = 4;

template <class T>
struct GemmKernels {
  std::int64_t lanes;
  int lane_bits;             ///< log2(lanes), to spare each tile a division.
  std::int64_t panel_width;  ///< The columns in the widest tile.
  void (*pack_panels)(const Block<T>& b, T* panels);
  void (*combine_rows)(const Product<T>&);
  void (*dot_one_row)(const Product<T>&);
  void (*dot_several_rows)(const Product<T>&);
  void (*tiles[max_tile_vectors][tile_rows / 2])(const Tile<T>&);

  /// The smallest kernel that covers a tile.
  DEVSEL_ALWAYS_INLINE auto tile_kernel(std::int64_t rows, std::int64_t columns) const {
    return tiles[(columns - 1) >> lane_bits][(rows - 1) / 2];
  }
};

// A tile's sums take three quarters of the registers: 6 by 2 of 16, or 6 by 4 of 32.

struct BaselineTarget {
  static constexpr int vector_bytes = 16;
#ifdef __aarch64__
  static constexpr int tile_vectors = 4;
#else
  static constexpr int tile_vectors = 2;
#endif

  template <auto Kernel, class... Arguments>
  DEVSEL_OPTIMIZED static void call(Arguments... arguments) {
    Kernel(arguments...);
  }
};

struct Avx2Target {
  static constexpr int vector_bytes = 32;
  static constexpr int tile_vectors = 2;

  template <auto Kernel, class... Arguments>
  DEVSEL_OPTIMIZED DEVSEL_TARGET_AVX2 static void call(Arguments... arguments) {
    Kernel(arguments...);
  }
};

struct Avx512Target {
  static constexpr int vector_bytes = 64;
  static constexpr int tile_vectors = 4;

  template <auto Kernel, class... Arguments>
  DEVSEL_OPTIMIZED DEVSEL_TARGET_AVX512 static void call(Arguments... arguments) {
    Kernel(arguments...);
  }
};

/// Fills in the tile kernels that are `Vectors` wide or narrower.
template <class Target, int Vectors, class T>
constexpr void add_tile_kernels(GemmKernels<T>& kernels) {
  using S = Simd<T, Target::vector_bytes>;

  auto& by_height = kernels.tiles[Vectors - 1];
  by_height[0] = &Target::template call<&multiply_tile<S, 2, Vectors>>;
  by_height[1] = &Target::template call<&multiply_tile<S, 4, Vectors>>;
  by_height[2] = &Target::template call<&multiply_tile<S, 6, Vectors>>;
  if constexpr (Vectors > 1) add_tile_kernels<Target, Vectors - 1>(kernels);
}

template <class Target, class T>
constexpr GemmKernels<T> make_gemm_kernels() {
  using S = Simd<T, Target::vector_bytes>;

  GemmKernels<T> kernels{};
  kernels.lanes = S::lanes;
  kernels.lane_bits = __builtin_ctz(S::lanes);
  kernels.panel_width = Target::tile_vectors * S::lanes;
  kernels.pack_panels = &Target::template call<&PanelPacker<S, Target::tile_vectors>::pack>;
  kernels.combine_rows = &Target::template call<&combine_rows<S>>;
  kernels.dot_one_row = &Target::template call<&take_dots<S, 1, streams>>;
  kernels.dot_several_rows = &Target::template call<&take_dots<S, dot_rows, Target::tile_vectors>>;
  add_tile_kernels<Target, Target::tile_vectors>(kernels);
  return kernels;
}

template <class T>
const GemmKernels<T>& gemm_kernels([[maybe_unused]] Isa isa) {
#ifdef __x86_64__
  static constexpr GemmKernels<T> avx512 = make_gemm_kernels<Avx512Target, T>();
  static constexpr GemmKernels<T> avx2 = make_gemm_kernels<Avx2Target, T>();
  if (isa == Isa::avx512) return avx512;
  if (isa == Isa::avx2) return avx2;
#endif
  static constexpr GemmKernels<T> baseline = make_gemm_kernels<BaselineTarget, T>();
  return baseline;
}

}  // namespace devsel::detail::cpu
