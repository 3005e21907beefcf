#pragma once

// One thread's matrix product. A block of B is packed to stay in the level 2 cache. Each strip (six
// rows) of A then stays in level 1 while it is multiplied by every panel (a tile's width of
// columns) of that block.
//
// The "depth" is the dimension k that is summed over. An element's rounding depends only on where
// the depth is split, and that depends only on k. So the result is bitwise identical however the
// rows and columns are divided among threads.

#include <cstdint>

#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/gemm/kernels.hpp>
#include <devsel/backend/cpu/gemm/pack.hpp>
#include <devsel/backend/cpu/gemm/tile.hpp>
#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/backend/cpu/workspace.hpp>
#include <devsel/core/config.hpp>

namespace devsel::detail::cpu {

/// If A has at most this many rows, packing a B that has contiguous rows costs more than it saves.
inline constexpr std::int64_t few_rows = std::int64_t{4} * tile_rows;

/// B is then read unpacked, this many rows at a time, which the hardware prefetcher can track.
inline constexpr std::int64_t shallow_depth = 32;

template <class T>
class BlockedProduct {
 public:
  /// The depth is at least 1, and is cut into parts of at most `depth_limit`.
  DEVSEL_OPTIMIZED static void run(const GemmKernels<T>& kernels, const Product<T>& product,
                                   std::int64_t depth_limit) {
    const auto& [a, b, bias, out, out_row_stride] = product;
    const std::int64_t capacity = level2_cache_bytes() / 2 / size;
    const std::int64_t depth = even_part_size(b.rows, depth_limit, kernels.tiles.lanes);

    // A small A is cheap to reread for each block, so use small blocks and leave the cache to B.
    const bool is_small = a.rows * a.columns <= capacity / 2 && a.column_stride == 1;
    const std::int64_t room = is_small ? capacity / 4 : capacity;
    const std::int64_t width = even_part_size(b.columns, room / depth, kernels.tiles.width);

    // Prefetching has a small cost, so use it only if A and the output cannot stay cached beside B.
    BlockedProduct blocked{kernels, a.rows * (a.columns + b.columns) > capacity};

    for (std::int64_t left = 0; left < b.columns; left += width) {
      for (std::int64_t front = 0; front < b.rows; front += depth) {
        const Product<T> part{a.part(0, front, a.rows, depth), b.part(front, left, depth, width),
                              bias == nullptr ? nullptr : bias + left, out + left, out_row_stride};
        blocked.multiply(part, front > 0);
      }
    }
  }

 private:
  static constexpr std::int64_t size = sizeof(T);
  static constexpr std::int64_t max_depth = max_tile_depth<T>;
  static constexpr std::int64_t packed_a_rows = std::int64_t{8} * tile_rows;

  // The workspace must hold the strips of A, a block of B, and the padding of its last panel.
  static_assert((packed_a_rows + max_tile_width<T>)*max_depth * size + max_level2_cache_bytes / 2 <=
                workspace_bytes);

  DEVSEL_ALWAYS_INLINE BlockedProduct(const GemmKernels<T>& kernels, bool prefetches)
      : kernels_{kernels}, prefetches_{prefetches} {}

  /// Multiplies one block of B by all of the rows of A. The first block of the depth adds the bias;
  /// the others accumulate.
  DEVSEL_ALWAYS_INLINE void multiply(const Product<T>& part, bool accumulates) {
    const auto& [a, b, bias, out, out_row_stride] = part;
    const std::int64_t width = kernels_.tiles.width;
    const std::int64_t columns_in_place = pack_b(b, a.rows);

    // Unless its rows are contiguous, every step through A touches a new cache line, and with a
    // stride that is a power of two those all compete for one set of the cache.
    const bool packs_a =
        a.column_stride > 1 && a.columns * a.column_stride * size > level1_cache_bytes;

    Tile<T> tile;
    tile.depth = a.columns;
    tile.a_row_stride = packs_a ? 1 : a.row_stride;
    tile.a_column_stride = packs_a ? tile_rows : a.column_stride;
    tile.addend_row_stride = accumulates ? out_row_stride : 0;
    tile.out_row_stride = out_row_stride;

    for (std::int64_t top = 0; top < a.rows; top += tile_rows) {
      tile.rows = smaller(tile_rows, a.rows - top);
      tile.a = packs_a ? packed_strip(a, top) : a.at(top, 0);

      for (std::int64_t left = 0; left < b.columns; left += width) {
        const bool in_place = left < columns_in_place;
        tile.b = in_place ? b.data + left : panels_ + (left - columns_in_place) * b.rows;
        tile.b_row_stride = in_place ? b.row_stride : width;
        tile.out = out + top * out_row_stride + left;
        tile.addend = bias == nullptr ? no_addend<T> : bias + left;
        if (accumulates) tile.addend = tile.out;

        const std::int64_t columns = smaller(width, b.columns - left);
        if (prefetches_) prefetch_for(tile, part, top, left, columns);
        multiply_tile(tile, columns);
      }
    }
  }

  /// Packs a block of B, except for panels that are as fast to read in place: those of a small
  /// block, or of one that is used only a few times. Returns the number of columns left in place.
  DEVSEL_ALWAYS_INLINE std::int64_t pack_b(const Block<T>& b, std::int64_t a_rows) const {
    const bool is_small = b.rows * b.row_stride * size <= level1_cache_bytes;
    const bool is_used_little = a_rows <= (b.rows <= shallow_depth ? few_rows : tile_rows);

    std::int64_t in_place = 0;
    if (b.column_stride == 1 && (is_small || is_used_little)) {
      if (round_down(b.columns, kernels_.tiles.lanes) == b.columns) return b.columns;
      in_place = round_down(b.columns, kernels_.tiles.width);
    }
    kernels_.pack_panels(b.part(0, in_place, b.rows, b.columns), panels_);
    return in_place;
  }

  /// Strips are packed several at a time, so that whole cache lines of A are used.
  DEVSEL_ALWAYS_INLINE const T* packed_strip(const Block<T>& a, std::int64_t top) const {
    const std::int64_t row_in_pack = top % packed_a_rows;
    if (row_in_pack == 0) pack_strips(a.part(top, 0, packed_a_rows, a.columns), strips_);
    return strips_ + row_in_pack * a.columns;
  }

  DEVSEL_ALWAYS_INLINE void prefetch_for(Tile<T>& tile, const Product<T>& part, std::int64_t top,
                                         std::int64_t left, std::int64_t columns) {
    if (tile.depth > max_depth / 4) {
      return tile.set_prefetch_list(list_prefetches(part, top, left, columns));
    }

    // With little depth, a prefetch list does not pay off, and there is little of A to fetch.
    for (std::int64_t row = 0; row < tile.rows; ++row) {
      for (std::int64_t i = 0; i < columns; i += cache_line_bytes / size) {
        __builtin_prefetch(tile.out + row * tile.out_row_stride + i);
      }
    }
  }

  /// Lists what a tile prefetches: its own output, and its share of the next strip of A.
  DEVSEL_ALWAYS_INLINE const PrefetchList<T>& list_prefetches(const Product<T>& part,
                                                              std::int64_t top, std::int64_t left,
                                                              std::int64_t columns) {
    const auto& [a, b, bias, out, out_row_stride] = part;
    const std::int64_t bottom = smaller(top + tile_rows, a.rows);
    ahead_.clear();

    if (left % max_tile_width<T> == 0) {
      for (std::int64_t row = top; row < bottom; ++row) {
        ahead_.add(out + row * out_row_stride + left, columns);
      }
    }
    if (a.column_stride != 1) return ahead_;

    const std::int64_t end = smaller(bottom + tile_rows * (left + columns) / b.columns, a.rows);
    for (std::int64_t row = bottom + tile_rows * left / b.columns; row < end; ++row) {
      ahead_.add(a.at(row, 0), a.columns);
    }
    return ahead_;
  }

  DEVSEL_ALWAYS_INLINE void multiply_tile(const Tile<T>& tile, std::int64_t columns) const {
    const auto kernel = kernels_.tiles.covering(tile.rows, columns);
    if (round_down(columns, kernels_.tiles.lanes) == columns) return kernel(tile);

    // The last vector is only partly filled, so compute into a padded buffer and copy from that.
    alignas(cache_line_bytes) T sums[tile_rows][max_tile_width<T>];
    Tile<T> padded = tile;
    padded.addend = no_addend<T>;
    padded.addend_row_stride = 0;
    padded.out = sums[0];
    padded.out_row_stride = max_tile_width<T>;
    kernel(padded);

    for (std::int64_t row = 0; row < tile.rows; ++row) {
      const T* addend = tile.addend + row * tile.addend_row_stride;
      add_elements(tile.out + row * tile.out_row_stride, addend, sums[row], columns);
    }
  }

  const GemmKernels<T>& kernels_;
  bool prefetches_;
  PrefetchList<T> ahead_;
  T* strips_ = static_cast<T*>(thread_workspace());
  T* panels_ = strips_ + packed_a_rows * max_depth;
};

}  // namespace devsel::detail::cpu
