#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <devsel/backend/common/copy.hpp>
#include <devsel/backend/cuda/launch/launch.cuh>

// When the input and output of a copy are contiguous along different dimensions, accesses to one of
// them would not be coalesced. So a block reads a tile into shared memory along the input's
// contiguous dimension, and writes it out along the output's.

namespace devsel::detail::gpu {

/// `in` is contiguous along each row, and `out` along each column.
struct Transpose {
  static constexpr int tile = 32;

  void* out;
  const void* in;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t in_row_stride;
  std::int64_t out_column_stride;
  Walk<4> tiles;  ///< Each tile's offsets in `out` and `in`, and its first row and column.
};

template <class Word, class Kernel>
__global__ void __launch_bounds__(block_size) transpose_kernel(const Transpose copy) {
  constexpr int tile = Transpose::tile;
  __shared__ Word staged[tile][tile + 1];  // The padding avoids bank conflicts.
  const int lane = static_cast<int>(threadIdx.x) % tile;
  const int first_line = static_cast<int>(threadIdx.x) / tile;

  for (const std::int64_t index : block_stride(copy.tiles.count)) {
    std::int64_t corner[4];
    copy.tiles.locate(index, corner);
    Word* const out = static_cast<Word*>(copy.out) + corner[0];
    const Word* const in = static_cast<const Word*>(copy.in) + corner[1];
    const std::int64_t rows = copy.rows - corner[2];
    const std::int64_t columns = copy.columns - corner[3];

    for (int row = first_line; row < tile; row += block_size / tile) {
      if (row < rows && lane < columns) staged[row][lane] = in[(row * copy.in_row_stride) + lane];
    }
    __syncthreads();
    for (int column = first_line; column < tile; column += block_size / tile) {
      if (column >= columns || lane >= rows) continue;
      out[(column * copy.out_column_stride) + lane] = staged[lane][column];
    }
    __syncthreads();
  }
}

/// The dimension along which an operand is contiguous for at least half a tile, or else -1.
inline int long_contiguous_dimension(const Walk<2>& walk, std::size_t operand) {
  for (int d = 0; d < walk.rank; ++d) {
    if (walk.strides[d][operand] == 1 && walk.sizes[d] >= Transpose::tile / 2) return d;
  }
  return -1;
}

inline Transpose plan_transpose(const StridedCopy& copy, int row_dim, int column_dim) {
  const Walk<2>& walk = copy.walk;
  Walk<4> tiles;
  tiles.rank = walk.rank;
  for (int d = 0; d < walk.rank; ++d) {
    const std::int64_t step = d == row_dim || d == column_dim ? Transpose::tile : 1;
    tiles.sizes[d] = divide_up(walk.sizes[d], step);
    tiles.count *= tiles.sizes[d];
    tiles.strides[d][0] = walk.strides[d][0] * step;
    tiles.strides[d][1] = walk.strides[d][1] * step;
  }
  tiles.strides[row_dim][2] = Transpose::tile;
  tiles.strides[column_dim][3] = Transpose::tile;

  return {.out = copy.out,
          .in = copy.in,
          .rows = walk.sizes[row_dim],
          .columns = walk.sizes[column_dim],
          .in_row_stride = walk.strides[row_dim][1],
          .out_column_stride = walk.strides[column_dim][0],
          .tiles = tiles};
}

/// Returns false if tiling would not help. This is a template so that only a translation unit that
/// calls it compiles its kernels.
template <std::same_as<StridedCopy> Kernel>
bool try_transpose(const Kernel& copy, const CudaTarget& target) {
  const int row_dim = long_contiguous_dimension(copy.walk, 0);
  const int column_dim = long_contiguous_dimension(copy.walk, 1);
  if (row_dim < 0 || column_dim < 0 || copy.walk.strides[row_dim][1] <= 1) return false;
  if (copy.element_size != 4 && copy.element_size != 8) return false;

  const Transpose plan = plan_transpose(copy, row_dim, column_dim);
  const auto kernel = copy.element_size == 4 ? transpose_kernel<std::uint32_t, Kernel>
                                             : transpose_kernel<std::uint64_t, Kernel>;
  launch_blocks(kernel, plan.tiles.count, target, plan);
  return true;
}

}  // namespace devsel::detail::gpu
