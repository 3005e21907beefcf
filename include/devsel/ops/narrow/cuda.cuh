#pragma once

#include <cstdint>

#include <devsel/backend/cuda/kernels/grid.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/launch/team.cuh>
#include <devsel/ops/narrow/kernel.hpp>

namespace devsel::detail {
namespace gpu {

/// A team takes each dot product. Those of one row of the weights are neighbours, so that the row
/// is read from memory once.
template <class W>
__global__ void __launch_bounds__(block_size)
    narrow_product_kernel(const NarrowProduct<W, float> product, const Teams teams) {
  const NarrowMatrix<W>& weights = product.weights;
  const std::int64_t results = product.count * weights.rows;
  for (const std::int64_t round : block_stride(teams.rounds(results))) {
    const std::int64_t result = teams.result(round);
    const std::int64_t sample = result % product.count;
    const std::int64_t row = result / product.count;

    float sum = 0;
    for (const std::int64_t column : teams.share(result < results ? weights.columns : 0)) {
      sum += weights.at(row, column) * product.x[(sample * weights.columns) + column];
    }
    sum = teams.sum(sum);
    if (result < results && teams.member() == 0) {
      product.out[(sample * weights.rows) + row] =
          sum + (product.bias != nullptr ? product.bias[row] : 0);
    }
  }
}

}  // namespace gpu

template <class W>
void run_on_cuda(const NarrowProduct<W, float>& product, const CudaTarget& target) {
  const auto teams = gpu::Teams::for_rows(product.weights.columns);
  gpu::launch_blocks(gpu::narrow_product_kernel<W>,
                     teams.rounds(product.count * product.weights.rows), target, product, teams);
}

template void compile_cuda_kernels<NarrowKernels>();

}  // namespace devsel::detail
