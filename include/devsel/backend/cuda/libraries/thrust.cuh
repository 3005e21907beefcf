#pragma once

#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>
#include <cstddef>
#include <cub/util_device.cuh>
#include <vector>

#include <devsel/backend/cuda/check.cuh>
#include <devsel/backend/cuda/current_device.cuh>
#include <devsel/backend/cuda/launch/scratch.cuh>

namespace devsel::detail::gpu {

/// Gives Thrust its temporary memory from the caching allocator, and keeps it until destroyed.
class ThrustAllocator {
 public:
  using value_type = char;

  explicit ThrustAllocator(const CudaTarget& target) : target_{target} {}

  char* allocate(std::ptrdiff_t bytes) { return blocks_.emplace_back(bytes, target_).data(); }
  void deallocate(char* /*block*/, std::size_t /*bytes*/) {}

 private:
  CudaTarget target_;
  std::vector<Scratch<char>> blocks_;
};

/// Calls `algorithm(policy)`, with a policy that queues on the target's stream and does not wait.
template <class Algorithm>
void with_thrust(const char* name, const CudaTarget& target, Algorithm algorithm) {
  const OnDevice on_device{target.gpu.index()};
  ThrustAllocator allocator{target};

  // Clear any error left by the user's code, which Thrust would report as its own.
  (void)cudaGetLastError();

  // CUB queries the PTX version once, and caches even a failure. Querying it here first keeps a
  // temporary lack of memory from becoming a permanent error.
  int ptx_version = 0;
  check(cub::PtxVersionUncached(ptx_version), name);
  try {
    algorithm(thrust::cuda::par_nosync(allocator).on(stream_of(target).handle));
  } catch (const thrust::system_error& error) {
    throw_cuda_error(static_cast<cudaError_t>(error.code().value()), name);
  }
}

}  // namespace devsel::detail::gpu
