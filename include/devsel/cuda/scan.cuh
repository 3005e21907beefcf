#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>
#include <cstdint>

#include <devsel/cuda/thrust.cuh>
#include <devsel/kernels/scan.hpp>

namespace devsel::detail {
namespace gpu {

struct RowOf {
  std::int64_t length;

  __host__ __device__ std::int64_t operator()(std::int64_t i) const { return i / length; }
};

/// The direction is a value and not an iterator's type, so that one scan serves both.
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

  // One kernel does all the writing, so a launch that fails has left the values as they were.
  gpu::reclaiming_cache(target, [&] {
    gpu::with_thrust("thrust::inclusive_scan_by_key", target, [&](const auto& policy) {
      thrust::inclusive_scan_by_key(policy, rows, rows + count, values, values);
    });
  });
}

}  // namespace devsel::detail
