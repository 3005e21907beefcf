#pragma once

// Products by a matrix that is packed once, for many products that each have few rows.

#include <cstdint>

#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/gemm/table.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

namespace devsel::detail {

/// A packed matrix has a multiple of this many columns, so that every vector is full.
template <class T>
inline constexpr std::int64_t packed_column_unit = cpu::max_vector_bytes / sizeof(T);

/// `panels` has room for `b` with its columns rounded up to a multiple of max_tile_width.
template <FloatingPoint T>
struct PackMatrix {
  T* panels;
  cpu::Block<T> b;
};

/// Of `product.b`, only the sizes are used.
template <FloatingPoint T>
struct PackedProduct {
  cpu::Product<T> product;
  const T* panels;
};

template <class T>
void run_on_cpu(const PackMatrix<T>& pack) {
  cpu::gemm_kernels_for<T>(cpu::active_isa()).pack_panels(pack.b, pack.panels);
}

/// Each panel stays in the level 1 cache while all the rows of A are multiplied by it.
template <class T>
void run_on_cpu(const PackedProduct<T>& packed) {
  const cpu::Product<T>& all = packed.product;
  const auto& tiles = cpu::gemm_kernels_for<T>(cpu::active_isa()).tiles;
  const std::int64_t depth = cpu::even_part_size(
      all.b.rows, cpu::level1_cache_bytes / 2 / std::int64_t{sizeof(T)} / tiles.width, 1);

  const auto multiply_panels = [&](std::int64_t begin, std::int64_t end) {
    cpu::Tile<T> tile;
    tile.a_row_stride = all.a.row_stride;
    tile.a_column_stride = all.a.column_stride;
    tile.b_row_stride = tiles.width;
    tile.out_row_stride = all.out_row_stride;

    for (std::int64_t front = 0; front < all.b.rows; front += depth) {
      tile.depth = smaller(depth, all.b.rows - front);
      tile.addend_row_stride = front > 0 ? all.out_row_stride : 0;
      for (std::int64_t left = begin * tiles.width; left < end * tiles.width; left += tiles.width) {
        tile.b = packed.panels + (left * all.b.rows) + (front * tiles.width);
        for (std::int64_t top = 0; top < all.a.rows; top += tile.rows) {
          // Two rows alone would not keep the CPU busy, so eight are split evenly.
          tile.rows = all.a.rows - top == 8 ? 4 : smaller(cpu::tile_rows, all.a.rows - top);
          tile.a = all.a.at(top, front);
          tile.out = all.out + (top * all.out_row_stride) + left;
          tile.addend = front > 0             ? tile.out
                        : all.bias != nullptr ? all.bias + left
                                              : cpu::no_addend<T>;
          tiles.covering(tile.rows, smaller(tiles.width, all.b.columns - left))(tile);
        }
      }
    }
  };
  cpu::parallel_for(divide_up(all.b.columns, tiles.width),
                    cpu::grain_for(all.a.rows * all.b.rows * tiles.width / 8), multiply_panels);
}

}  // namespace devsel::detail
