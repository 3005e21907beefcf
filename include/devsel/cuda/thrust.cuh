#pragma once

#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>
#include <cstddef>
#include <cub/util_device.cuh>
#include <vector>

#include <devsel/cuda/check.cuh>
#include <devsel/cuda/current_device.cuh>
#include <devsel/cuda/scratch.cuh>

// Thrust takes seconds just to parse, so install.cuh leaves out the headers that include this one.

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

  // Thrust would take an error that the user's code left behind for one of its own.
  (void)cudaGetLastError();

  // CUB asks this once and remembers even a failure. Asked here first, a lack of memory can pass.
  int ptx_version = 0;
  check(cub::PtxVersionUncached(ptx_version), name);
  try {
    algorithm(thrust::cuda::par_nosync(allocator).on(target.stream.native().handle));
  } catch (const thrust::system_error& error) {
    throw_cuda_error(static_cast<cudaError_t>(error.code().value()), name);
  }
}

}  // namespace devsel::detail::gpu
