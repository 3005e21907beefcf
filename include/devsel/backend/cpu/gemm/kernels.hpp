#pragma once

// The matrix product's kernels, compiled for each instruction set and gathered in a table. The code
// that calls them is then compiled only once.

#include <cstdint>

#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/gemm/pack.hpp>
#include <devsel/backend/cpu/gemm/thin.hpp>
#include <devsel/backend/cpu/gemm/tile.hpp>
#include <devsel/backend/cpu/simd/isa.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>

namespace devsel::detail::cpu {

template <class AnyTile>
struct TileKernels {
  std::int64_t lanes;
  int lane_bits;       ///< log2(lanes), to avoid a division for each tile.
  std::int64_t width;  ///< The columns in the widest tile.
  void (*by_size[max_tile_vectors][tile_rows / 2])(const AnyTile&);

  /// The smallest kernel that covers a tile.
  DEVSEL_ALWAYS_INLINE auto covering(std::int64_t rows, std::int64_t columns) const {
    return by_size[(columns - 1) >> lane_bits][(rows - 1) / 2];
  }
};

template <class T>
struct GemmKernels {
  TileKernels<Tile<T>> tiles;
  void (*pack_panels)(const Block<T>& b, T* panels);
  void (*combine_rows)(const Product<T>&);
  void (*dot_one_row)(const Product<T>&);
  void (*dot_several_rows)(const Product<T>&);
};

// A tile's sums take three quarters of the vector registers: 6 x 2 out of 16, or 6 x 4 out of 32.

struct BaselineTarget {
  template <class T>
  using Vectors = Simd<T, 16>;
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
  template <class T>
  using Vectors = Simd<T, 32>;
  static constexpr int tile_vectors = 2;

  template <auto Kernel, class... Arguments>
  DEVSEL_OPTIMIZED DEVSEL_TARGET_AVX2 static void call(Arguments... arguments) {
    Kernel(arguments...);
  }
};

struct Avx512Target {
  template <class T>
  using Vectors = Simd<T, 64>;
  static constexpr int tile_vectors = 4;

  template <auto Kernel, class... Arguments>
  DEVSEL_OPTIMIZED DEVSEL_TARGET_AVX512 static void call(Arguments... arguments) {
    Kernel(arguments...);
  }
};

/// Fills in the kernels that are `Vectors` wide or narrower.
template <class Target, int Vectors, class AnyTile>
constexpr void add_tile_kernels(TileKernels<AnyTile>& kernels) {
  using S = typename Target::template Vectors<typename AnyTile::Scalar>;

  auto& by_height = kernels.by_size[Vectors - 1];
  by_height[0] = &Target::template call<&multiply_tile<S, 2, Vectors, AnyTile>>;
  by_height[1] = &Target::template call<&multiply_tile<S, 4, Vectors, AnyTile>>;
  by_height[2] = &Target::template call<&multiply_tile<S, 6, Vectors, AnyTile>>;
  if constexpr (Vectors > 1) add_tile_kernels<Target, Vectors - 1>(kernels);
}

template <class Target, class AnyTile>
constexpr void fill_table(TileKernels<AnyTile>& kernels) {
  constexpr int lanes = Target::template Vectors<typename AnyTile::Scalar>::lanes;
  kernels.lanes = lanes;
  kernels.lane_bits = __builtin_ctz(lanes);
  kernels.width = Target::tile_vectors * lanes;
  add_tile_kernels<Target, Target::tile_vectors>(kernels);
}

template <class Target, class T>
constexpr void fill_table(GemmKernels<T>& kernels) {
  using S = typename Target::template Vectors<T>;

  fill_table<Target>(kernels.tiles);
  kernels.pack_panels = &Target::template call<&PanelPacker<S, Target::tile_vectors>::pack>;
  kernels.combine_rows = &Target::template call<&combine_rows<S>>;
  kernels.dot_one_row = &Target::template call<&dot_products<S, 1, streams>>;
  kernels.dot_several_rows =
      &Target::template call<&dot_products<S, dot_rows, Target::tile_vectors>>;
}

template <class Kernels, class Target>
constexpr Kernels make_table() {
  if constexpr (requires { Kernels::template of<Target>(); }) {
    return Kernels::template of<Target>();
  } else {
    Kernels table{};
    fill_table<Target>(table);
    return table;
  }
}

template <class Kernels>
const Kernels& table_for([[maybe_unused]] Isa isa) {
#ifdef DEVSEL_HAS_WIDE_KERNELS
  static constexpr auto avx512 = make_table<Kernels, Avx512Target>();
  static constexpr auto avx2 = make_table<Kernels, Avx2Target>();
  if (isa == Isa::avx512) return avx512;
  if (isa == Isa::avx2) return avx2;
#endif
  static constexpr auto baseline = make_table<Kernels, BaselineTarget>();
  return baseline;
}

}  // namespace devsel::detail::cpu
