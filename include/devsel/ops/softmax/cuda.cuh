#pragma once

#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/cuda/kernels/exponentials.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/launch/team.cuh>
#include <devsel/ops/softmax/kernel.hpp>

namespace devsel::detail {
namespace gpu {

template <class T>
__global__ void __launch_bounds__(block_size, resident_blocks)
    softmax_kernel(const Softmax<T> softmax, Teams teams) {
  for (const std::int64_t round : block_stride(teams.rounds(softmax.rows))) {
    const std::int64_t row = teams.result(round);
    const StridedRange share = teams.share(row < softmax.rows ? softmax.length : 0);
    const std::int64_t start = row * softmax.length;

    const RowExponentials<T> sums = sum_exponentials(softmax.in + start, share, teams);
    const T peak = sums.peak;
    const auto total = static_cast<T>(sums.total);

    const T log_total = math::log(total);
    for (const std::int64_t i : share) {
      const T shifted = softmax.in[start + i] - peak;
      softmax.out[start + i] = softmax.logarithm ? shifted - log_total : math::exp(shifted) / total;
    }
  }
}

}  // namespace gpu

template <class T>
void run_on_cuda(const Softmax<T>& softmax, const CudaTarget& target) {
  const gpu::Teams teams = gpu::Teams::for_rows(softmax.length);
  gpu::launch_blocks(gpu::softmax_kernel<T>, teams.rounds(softmax.rows), target, softmax, teams);
}

template void compile_cuda_kernels<SoftmaxKernels>();

}  // namespace devsel::detail
