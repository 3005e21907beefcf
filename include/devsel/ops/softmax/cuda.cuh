#pragma once

#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/cuda/kernels/exponentials.cuh>
#include <devsel/backend/cuda/launch/chunk.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/softmax/kernel.hpp>

namespace devsel::detail {
namespace gpu {

template <class T>
__global__ void __launch_bounds__(block_size, 1)
    softmax_kernel(const Softmax<T> softmax, const RowTeams<T> plan) {
  for (const std::int64_t round : block_stride(plan.rounds())) {
    const std::int64_t row = plan.teams.result(round);
    const std::int64_t start = row * plan.length;
    RowExponentials<T> sums = sum_exponentials(softmax.in, plan, row);
    const auto total = static_cast<T>(sums.total);
    const T log_total = math::log(total);
    const T share = 1 / total;

    // Backwards, as the last chunk is still in registers.
    Chunk<T>& x = sums.last;
    DEVSEL_KEEP_ROLLED
    for (std::int64_t chunk = plan.chunks - 1; chunk >= 0; --chunk) {
      const ChunkPlaces<T> places = plan.places(row, chunk);
      if (chunk < plan.chunks - 1) x = places.load(softmax.in + start);
      places.for_each([&](int i) {
        const T shifted = x[i] - sums.peak;
        x[i] = softmax.logarithm ? shifted - log_total : math::exp(shifted) * share;
      });
      places.store(softmax.out + start, x);
    }
  }
}

template <class T>
__global__ void __launch_bounds__(block_size, 1)
    softmax_gradient_kernel(const SoftmaxGradient<T> softmax, const RowTeams<T> plan) {
  for (const std::int64_t round : block_stride(plan.rounds())) {
    const std::int64_t row = plan.teams.result(round);
    const std::int64_t start = row * plan.length;

    Chunk<T> grad{};
    Chunk<T> y{};
    double total = 0;
    DEVSEL_KEEP_ROLLED
    for (std::int64_t chunk = 0; chunk < plan.chunks; ++chunk) {
      const ChunkPlaces<T> places = plan.places(row, chunk);
      grad = places.load(softmax.grad + start);
      if (!softmax.logarithm || chunk == plan.chunks - 1) y = places.load(softmax.result + start);
      T sum = 0;
      places.for_each([&](int i) { sum += softmax.logarithm ? grad[i] : grad[i] * y[i]; });
      total += sum;
    }
    const auto sum = static_cast<T>(plan.teams.sum(total));

    DEVSEL_KEEP_ROLLED
    for (std::int64_t chunk = plan.chunks - 1; chunk >= 0; --chunk) {
      const ChunkPlaces<T> places = plan.places(row, chunk);
      if (chunk < plan.chunks - 1) {
        grad = places.load(softmax.grad + start);
        y = places.load(softmax.result + start);
      }
      places.for_each([&](int i) {
        grad[i] = softmax.logarithm ? grad[i] - (math::exp(y[i]) * sum) : y[i] * (grad[i] - sum);
      });
      places.store(softmax.out + start, grad);
    }
  }
}

}  // namespace gpu

template <class T>
void run_on_cuda(const Softmax<T>& softmax, const CudaTarget& target) {
  const auto plan = gpu::RowTeams<T>::over(softmax.rows, softmax.length, softmax.out, softmax.in);
  gpu::launch_blocks(gpu::softmax_kernel<T>, plan.rounds(), target, softmax, plan);
}

template <class T>
void run_on_cuda(const SoftmaxGradient<T>& softmax, const CudaTarget& target) {
  const auto plan = gpu::RowTeams<T>::over(softmax.rows, softmax.length, softmax.out, softmax.grad,
                                           softmax.result);
  gpu::launch_blocks(gpu::softmax_gradient_kernel<T>, plan.rounds(), target, softmax, plan);
}

template void compile_cuda_kernels<SoftmaxKernels>();

}  // namespace devsel::detail
