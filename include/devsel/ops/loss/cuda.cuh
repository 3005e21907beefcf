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
__global__ void __launch_bounds__(block_size)
    cross_entropy_kernel(const CrossEntropy<T> loss, Teams teams) {
  const LabelledRows<T>& in = loss.in;
  for (const std::int64_t round : block_stride(teams.rounds(in.rows))) {
    const std::int64_t row = teams.result(round);
    const StridedRange share = teams.share(row < in.rows ? in.classes : 0);
    const RowExponentials<T> sums = sum_exponentials(in.logits + (row * in.classes), share, teams);
    if (row < in.rows && teams.member() == 0) loss.finish_row(row, sums.peak, sums.total);
  }
}

template <class T>
__global__ void __launch_bounds__(block_size)
    cross_entropy_gradient_kernel(const CrossEntropyGradient<T> gradient) {
  const LabelledRows<T>& in = gradient.in;
  for (const std::int64_t i : grid_stride(in.rows * in.classes)) {
    const std::int64_t row = i / in.classes;
    const std::int64_t column = i % in.classes;

    const T target = column == in.labels[row] ? T{1} : T{0};
    const T grad = gradient.grad[row * gradient.grad_stride];
    gradient.out[i] = in.is_counted(row) ? (gradient.probability(row, column) - target) * grad : 0;
  }
}

}  // namespace gpu

template <class T>
void run_on_cuda(const CrossEntropy<T>& loss, const CudaTarget& target) {
  const gpu::Teams teams = gpu::Teams::for_rows(loss.in.classes);
  gpu::launch_blocks(gpu::cross_entropy_kernel<T>, teams.rounds(loss.in.rows), target, loss, teams);
}

template <class T>
void run_on_cuda(const CrossEntropyGradient<T>& gradient, const CudaTarget& target) {
  const std::int64_t count = gradient.in.rows * gradient.in.classes;
  gpu::launch(gpu::cross_entropy_gradient_kernel<T>, count, target, gradient);
}

template void compile_cuda_kernels<LossKernels>();

}  // namespace devsel::detail
