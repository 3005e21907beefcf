#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>
#include <cstdint>

#include <devsel/backend/cuda/kernels/grid.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/libraries/thrust.cuh>
#include <devsel/ops/scan/kernel.hpp>

namespace devsel::detail {
namespace gpu {

struct RowOf {
  std::int64_t length;

  __host__ __device__ std::int64_t operator()(std::int64_t i) const { return i / length; }
};

/// The direction is a run-time value and not a reverse iterator, so that only one scan is compiled.
struct VisitingOrder {
  std::int64_t first;
  std::int64_t step;

  __host__ __device__ std::int64_t operator()(std::int64_t i) const { return first + (i * step); }
};

}  // namespace gpu

template <class T>
void run_on_cuda(const RunningSum<T>& scan, const CudaTarget& target) {
  const std::int64_t count = scan.rows * scan.length;
#if CUDART_VERSION < 13000
  if (count > INT32_MAX) throw Error("cumsum: CUDA 12 cannot scan 2^31 elements or more");
#endif
  const auto order = scan.from_end ? gpu::VisitingOrder{count - 1, -1} : gpu::VisitingOrder{0, 1};

  const thrust::counting_iterator<std::int64_t> steps{0};
  const auto rows = thrust::make_transform_iterator(steps, gpu::RowOf{scan.length});
  const auto values =
      thrust::make_permutation_iterator(scan.data, thrust::make_transform_iterator(steps, order));

  // Retrying after running out of memory is safe: one kernel does all the writing, so a failed
  // launch leaves the values unchanged.
  gpu::retry_after_emptying_cache(target, [&] {
    gpu::with_thrust("thrust::inclusive_scan_by_key", target, [&](const auto& policy) {
      thrust::inclusive_scan_by_key(policy, rows, rows + count, values, values);
    });
  });
}

template void compile_cuda_kernels<ScanKernels>();

}  // namespace devsel::detail
