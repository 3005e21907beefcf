#pragma once

#include <cuda_runtime.h>
#include <cstdint>
#include <type_traits>

#include <devsel/backend/cuda/check.cuh>
#include <devsel/backend/cuda/current_device.cuh>
#include <devsel/backend/cuda/launch/scratch.cuh>
#include <devsel/core/integer_math.hpp>
#include <devsel/runtime/cuda_entry.hpp>
#include <devsel/runtime/gpu.hpp>

namespace devsel::detail::gpu {

inline constexpr int block_size = 256;
inline constexpr std::int64_t most_blocks = 1 << 20;

/// The minimum blocks per multiprocessor for `__launch_bounds__`, in kernels where ptxas would
/// otherwise spill registers to fit more blocks. Three blocks leave each thread 80 registers.
inline constexpr int resident_blocks = 3;

/// The same for a kernel that spills only on Pascal and Volta. 0 leaves the choice to ptxas.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750
inline constexpr int resident_blocks_on_old_gpus = 4;
#else
inline constexpr int resident_blocks_on_old_gpus = 0;
#endif

/// Queues `kernel` on the target's stream, in blocks of `block_size` threads. It may get fewer
/// blocks than it asks for, so it must loop over its work with block_stride or grid_stride.
template <class... Parameters>
void launch_blocks(void (*kernel)(Parameters...), std::int64_t blocks, const CudaTarget& target,
                   const std::type_identity_t<Parameters>&... arguments) {
  static_assert((sizeof(Parameters) + ... + 0) <= 4096, "not every GPU takes such large arguments");
  if (blocks == 0) return;

  const dim3 grid{static_cast<unsigned>(blocks < most_blocks ? blocks : most_blocks)};
  void* pointers[] = {const_cast<Parameters*>(&arguments)...};

  // Unlike <<<>>>, cudaLaunchKernel returns its own error, not an earlier one from the user's code.
  const OnDevice on_device{target.gpu.index()};
  retry_after_emptying_cache(target, [&] {
    check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), grid, dim3{block_size}, pointers,
                           0, stream_of(target).handle),
          "cudaLaunchKernel");
  });
}

/// Queues `kernel` with a thread for each of `count` items.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), std::int64_t count, const CudaTarget& target,
            const std::type_identity_t<Parameters>&... arguments) {
  launch_blocks(kernel, divide_up(count, block_size), target, arguments...);
}

/// A range of indices with a step, for a range-based loop in a kernel.
class StridedRange {
 public:
  struct End {};

  __device__ StridedRange(std::int64_t first, std::int64_t limit, std::int64_t step)
      : index_{first}, limit_{limit}, step_{step} {}

  __device__ StridedRange begin() const { return *this; }
  __device__ End end() const { return {}; }
  __device__ bool operator!=(End) const { return index_ < limit_; }
  __device__ std::int64_t operator*() const { return index_; }
  __device__ void operator++() { index_ += step_; }

 private:
  std::int64_t index_;
  std::int64_t limit_;
  std::int64_t step_;
};

/// This thread's share of the indices from `first` up to `limit`.
__device__ inline StridedRange grid_stride(std::int64_t limit, std::int64_t first = 0) {
  return {first + (std::int64_t{blockIdx.x} * block_size) + threadIdx.x, limit,
          std::int64_t{gridDim.x} * block_size};
}

/// This block's share of the indices below `limit`. All its threads see the same ones.
__device__ inline StridedRange block_stride(std::int64_t limit) {
  return {blockIdx.x, limit, gridDim.x};
}

}  // namespace devsel::detail::gpu
