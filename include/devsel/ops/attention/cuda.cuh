#pragma once

#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/ops/attention/cuda/backward.cuh>
#include <devsel/ops/attention/cuda/cudnn.cuh>
#include <devsel/ops/attention/cuda/forward.cuh>
#include <devsel/ops/attention/kernel.hpp>

namespace devsel::detail {
namespace gpu {

template <class T>
__global__ void __launch_bounds__(block_size) skip_zero_terms_kernel(const Gemm<T> gemm) {
  for (const std::int64_t i : grid_stride(gemm.batch * gemm.m * gemm.n)) {
    if (!math::is_nan(gemm.out[i])) continue;

    const std::int64_t matrix = i / gemm.n / gemm.m;
    const T* row =
        gemm.a.data + (matrix * gemm.a.batch_stride) + (i / gemm.n % gemm.m * gemm.a.row_stride);
    const T* column =
        gemm.b.data + (matrix * gemm.b.batch_stride) + (i % gemm.n * gemm.b.column_stride);

    T total = 0;
    for (std::int64_t k = 0; k < gemm.k; ++k) {
      const T factor = row[k * gemm.a.column_stride];
      if (factor != 0) total += factor * column[k * gemm.b.row_stride];
    }
    gemm.out[i] = total;
  }
}

}  // namespace gpu

template <class T>
void run_on_cuda(const SkipZeroTerms<T>& kernel, const CudaTarget& target) {
  const Gemm<T>& gemm = kernel.product;
  gpu::launch(gpu::skip_zero_terms_kernel<T>, gemm.batch * gemm.m * gemm.n, target, gemm);
}

template <class T>
void run_on_cuda(const Attend<T>& attend, const CudaTarget& target) {
  target.note(Provider::built_in);
  const Grid tiles = gpu::output_tiles(attend.first);
  gpu::launch_blocks(gpu::attend_kernel<T>, attend.heads.count * tiles.rows * tiles.columns, target,
                     attend);
}

template <class T>
void run_on_cuda(const AttendGradient<T>& all, const CudaTarget& target) {
  target.note(Provider::built_in);
  const auto jobs = gpu::GradientJobs::of(all);
  gpu::launch_blocks(gpu::attend_gradient_kernel<T>, all.apart.count * jobs.count(), target, all,
                     jobs);
}

template <std::same_as<HalfAttend> Call>
void run_on_cuda(const Call& call, const CudaTarget& target) {
  *call.is_done = gpu::try_cudnn(call, target);
}

template void compile_cuda_kernels<AttentionKernels>();

}  // namespace devsel::detail
