#pragma once

#include <cstdint>

#include <devsel/backend/cuda/kernels/exponentials.cuh>
#include <devsel/backend/cuda/kernels/grid.cuh>
#include <devsel/backend/cuda/kernels/map.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/loss/kernel.hpp>

namespace devsel::detail {
namespace gpu {

template <class T>
__global__ void __launch_bounds__(block_size, 1)
    cross_entropy_kernel(const CrossEntropy<T> loss, const RowTeams<T> plan) {
  for (const std::int64_t round : block_stride(plan.rounds())) {
    const std::int64_t row = plan.teams.result(round);
    const RowExponentials<T> sums = sum_exponentials(loss.in.logits, plan, row);
    if (row < plan.rows && plan.teams.member() == 0) loss.finish_row(row, sums.peak, sums.total);
  }
}

template <class T>
__global__ void __launch_bounds__(block_size, 1)
    cross_entropy_gradient_kernel(const CrossEntropyGradient<T> gradient, const RowTeams<T> plan) {
  for (const std::int64_t round : block_stride(plan.rounds())) {
    const std::int64_t row = plan.teams.result(round);
    if (row >= plan.rows) continue;

    const bool is_counted = gradient.in.is_counted(row);
    const std::int64_t label = gradient.in.labels[row];
    const T grad = gradient.grad[row * gradient.grad_stride];
    const T peak = gradient.normalisers[2 * row];
    const T log_total = gradient.normalisers[(2 * row) + 1];

    DEVSEL_KEEP_ROLLED
    for (std::int64_t chunk = 0; chunk < plan.chunks; ++chunk) {
      const ChunkPlaces<T> places = plan.places(row, chunk);
      Chunk<T> x = places.load(gradient.in.logits + (row * plan.length));
      places.for_each([&](int i) {
        const T target = places.offset_of(i) == label ? T{1} : T{0};
        x[i] = is_counted ? (math::exp(x[i] - peak - log_total) - target) * grad : 0;
      });
      places.store(gradient.out + (row * plan.length), x);
    }
  }
}

}  // namespace gpu

template <class T>
void run_on_cuda(const CrossEntropy<T>& loss, const CudaTarget& target) {
  const auto plan = gpu::RowTeams<T>::over(loss.in.rows, loss.in.classes, loss.in.logits);
  gpu::launch_blocks(gpu::cross_entropy_kernel<T>, plan.rounds(), target, loss, plan);
}

template <class T>
void run_on_cuda(const CrossEntropyGradient<T>& gradient, const CudaTarget& target) {
  const LabelledRows<T>& in = gradient.in;
  const auto plan = gpu::RowTeams<T>::over(in.rows, in.classes, in.logits, gradient.out);
  gpu::launch_blocks(gpu::cross_entropy_gradient_kernel<T>, plan.rounds(), target, gradient, plan);
}

template void compile_cuda_kernels<LossKernels>();

}  // namespace devsel::detail
