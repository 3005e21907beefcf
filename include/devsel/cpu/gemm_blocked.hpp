#pragma once

// One thread's matrix product. A block of B is packed to stay in the level 2 cache; each strip of
// six rows of A then stays in level 1 while it meets every panel of that block.
//
// An element's sum depends only on where the depth is cut, and that depends only on the depth. How
// the rows and columns are shared out among threads therefore changes no bit of the result.

#include <unistd.h>

#include <cstdint>

#include <devsel/core/config.hpp>
#include <devsel/cpu/gemm_kernels.hpp>
#include <devsel/cpu/gemm_pack.hpp>
#include <devsel/cpu/gemm_tile.hpp>
#include <devsel/cpu/simd.hpp>
#include <devsel/cpu/workspace.hpp>

namespace devsel::detail::cpu {

/// out = a x b + bias, with no size zero.
template <class T>
struct Product {
  Block<T> a;
  Block<T> b;
  const T* bias;  ///< May be null.
  T* out;
  std::int64_t out_row_stride;
};

template <class T>
class BlockedProduct {
 public:
  DEVSEL_OPTIMIZED static void run(const GemmKernels<T>& kernels, const Product<T>& product) {
    const auto& [a, b, bias, out, out_row_stride] = product;
    const std::int64_t depth = even_share(b.rows, max_depth, kernels.lanes);
    const std::int64_t width =
        even_share(b.columns, (512 << 10) / size / depth, kernels.panel_width);

    BlockedProduct blocked{kernels, out_row_stride};
    for (std::int64_t left = 0; left < b.columns; left += width) {
      for (std::int64_t front = 0; front < b.rows; front += depth) {
        blocked.take_b(b.part(front, left, depth, width), a.rows);
        blocked.bias_ = bias == nullptr ? nullptr : bias + left;
        blocked.accumulates_ = front > 0;
        blocked.multiply(a.part(0, front, a.rows, depth), out + left);
      }
    }
  }

 private:
  static constexpr std::int64_t size = sizeof(T);
  static constexpr std::int64_t max_depth = 2048 / size;
  static constexpr std::int64_t packed_a_rows = 8 * tile_rows;
  static constexpr std::int64_t max_tile_width = max_tile_bytes / size;
  static constexpr T no_bias[max_tile_width] = {};

  /// The size, a multiple of `unit`, that cuts `count` most evenly into parts of about `limit`.
  DEVSEL_ALWAYS_INLINE static std::int64_t even_share(std::int64_t count, std::int64_t limit,
                                                      std::int64_t unit) {
    return divide_up(divide_up(count, divide_up(count, limit)), unit) * unit;
  }

  DEVSEL_ALWAYS_INLINE BlockedProduct(const GemmKernels<T>& kernels, std::int64_t out_row_stride)
      : kernels_{kernels},
        strips_{static_cast<T*>(thread_workspace())},
        panels_{strips_ + packed_a_rows * max_depth},
        out_row_stride_{out_row_stride} {}

  /// Packs the block, except for those of its panels that are as quick to read where they are.
  DEVSEL_ALWAYS_INLINE void take_b(const Block<T>& b, std::int64_t uses) {
    b_ = b;
    const bool is_small = b.rows * b.row_stride * size <= 32768;
    columns_in_place_ = 0;
    if (b.column_stride == 1 && (is_small || uses <= tile_rows)) {
      const bool has_whole_vectors = b.columns % kernels_.lanes == 0;
      columns_in_place_ = b.columns - (has_whole_vectors ? 0 : b.columns % kernels_.panel_width);
    }
    if (columns_in_place_ == b.columns) return;
    kernels_.pack_panels(b.part(0, columns_in_place_, b.rows, b.columns), panels_);
  }

  /// Rows of A are read in place. Otherwise every step would touch a new cache line, and with a
  /// stride that is a power of two they would all compete for one set of the cache.
  DEVSEL_ALWAYS_INLINE void multiply(const Block<T>& a, T* out) const {
    const bool packs = a.column_stride > 1 && a.columns * a.column_stride * size > 32768;

    for (std::int64_t top = 0; top < a.rows; top += tile_rows) {
      Block<T> strip = a.part(top, 0, tile_rows, a.columns);
      if (packs) {
        const std::int64_t row_in_pack = top % packed_a_rows;
        if (row_in_pack == 0) pack_strips(a.part(top, 0, packed_a_rows, a.columns), strips_);
        strip = {strips_ + row_in_pack * a.columns, strip.rows, strip.columns, 1, tile_rows};
      }
      multiply_strip(strip, out + top * out_row_stride_);
    }
  }

  DEVSEL_ALWAYS_INLINE void multiply_strip(const Block<T>& a, T* out) const {
    Tile<T> tile;
    tile.rows = a.rows;
    tile.depth = a.columns;
    tile.a = a.data;
    tile.a_row_stride = a.row_stride;
    tile.a_column_stride = a.column_stride;
    tile.addend_row_stride = accumulates_ ? out_row_stride_ : 0;
    tile.out_row_stride = out_row_stride_;

    const std::int64_t width = kernels_.panel_width;
    const auto multiply_whole = kernels_.tile_kernel(a.rows, width);
    for (std::int64_t left = 0; left < b_.columns; left += width) {
      const bool in_place = left < columns_in_place_;
      tile.b = in_place ? b_.data + left : panels_ + (left - columns_in_place_) * b_.rows;
      tile.b_row_stride = in_place ? b_.row_stride : width;
      tile.out = out + left;
      tile.addend = bias_ == nullptr ? no_bias : bias_ + left;
      if (accumulates_) tile.addend = tile.out;

      if (left + width <= b_.columns) {
        multiply_whole(tile);
      } else {
        multiply_edge(tile, b_.columns - left);
      }
    }
  }

  /// A vector that the columns do not fill cannot be loaded or stored in place.
  DEVSEL_OPTIMIZED void multiply_edge(const Tile<T>& tile, std::int64_t columns) const {
    const auto multiply_tile = kernels_.tile_kernel(tile.rows, columns);
    if (columns % kernels_.lanes == 0) return multiply_tile(tile);

    alignas(cache_line_bytes) T sums[tile_rows][max_tile_width];
    Tile<T> padded = tile;
    padded.addend = no_bias;
    padded.addend_row_stride = 0;
    padded.out = sums[0];
    padded.out_row_stride = max_tile_width;
    multiply_tile(padded);

    for (std::int64_t row = 0; row < tile.rows; ++row) {
      const T* addend = tile.addend + row * tile.addend_row_stride;
      T* out = tile.out + row * tile.out_row_stride;
      for (std::int64_t i = 0; i < columns; ++i) out[i] = addend[i] + sums[row][i];
    }
  }

  const GemmKernels<T>& kernels_;
  T* strips_;
  T* panels_;
  std::int64_t out_row_stride_;

  // The block of B in hand.
  Block<T> b_{};
  std::int64_t columns_in_place_ = 0;
  const T* bias_ = nullptr;
  bool accumulates_ = false;
};

}  // namespace devsel::detail::cpu
