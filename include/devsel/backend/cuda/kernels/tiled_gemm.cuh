#pragma once

#include <cstdint>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/gemm.hpp>
#include <devsel/backend/cuda/launch/launch.cuh>

// The fallback matmul kernel, for integers and for machines without cuBLAS.

namespace devsel::detail::gpu {

/// A block computes one square tile of the result, with a thread for each element.
inline constexpr int tile = 16;
static_assert(tile * tile == block_size);

/// Returns zero outside the matrix, which pads the tiles at its edges.
template <class T>
__device__ T element_or_zero(const Matrices<T>& x, std::int64_t batch, std::int64_t row,
                             std::int64_t rows, std::int64_t column, std::int64_t columns) {
  if (row >= rows || column >= columns) return 0;
  return x.data[(batch * x.batch_stride) + (row * x.row_stride) + (column * x.column_stride)];
}

template <class T>
__global__ void __launch_bounds__(block_size)
    tiled_gemm_kernel(const Gemm<T> gemm, std::int64_t tiles_down, std::int64_t tiles_across) {
  __shared__ T a[tile][tile];
  __shared__ T b[tile][tile];
  const int y = static_cast<int>(threadIdx.x) / tile;
  const int x = static_cast<int>(threadIdx.x) % tile;

  for (const std::int64_t square : block_stride(gemm.batch * tiles_down * tiles_across)) {
    const std::int64_t batch = square / (tiles_down * tiles_across);
    const std::int64_t row = (square / tiles_across % tiles_down * tile) + y;
    const std::int64_t column = (square % tiles_across * tile) + x;

    T total = 0;
    for (std::int64_t k = 0; k < gemm.k; k += tile) {
      a[y][x] = element_or_zero(gemm.a, batch, row, gemm.m, k + x, gemm.k);
      b[y][x] = element_or_zero(gemm.b, batch, k + y, gemm.k, column, gemm.n);
      __syncthreads();
      for (int i = 0; i < tile; ++i) total = Add{}(total, Mul{}(a[y][i], b[i][x]));
      __syncthreads();
    }

    if (row >= gemm.m || column >= gemm.n) continue;
    if (gemm.bias != nullptr) total = Add{}(total, gemm.bias[column]);
    gemm.out[(((batch * gemm.m) + row) * gemm.n) + column] = total;
  }
}

template <class T>
void tiled_gemm(const Gemm<T>& gemm, const CudaTarget& target) {
  const std::int64_t down = divide_up(gemm.m, tile);
  const std::int64_t across = divide_up(gemm.n, tile);
  launch_blocks(tiled_gemm_kernel<T>, gemm.batch * down * across, target, gemm, down, across);
}

}  // namespace devsel::detail::gpu
