#pragma once

#include <cuda_runtime.h>

#include <devsel/backend/cuda/check.cuh>

namespace devsel::detail::gpu {

template <int Value>
__global__ void probe_kernel(int* out) {
  *out = Value;
}

/// Tests that a kernel from this build runs on the current GPU: being listed by cudaGetDeviceCount
/// does not prove that.
inline cudaError_t run_probe() {
  constexpr int expected = 0x600D;
  int* word = nullptr;
  cudaError_t error = cudaMalloc(&word, sizeof(int));
  if (error != cudaSuccess) return error;

  int result = 0;
  void* arguments[] = {&word};
  error = cudaLaunchKernel(reinterpret_cast<const void*>(&probe_kernel<expected>), dim3{1}, dim3{1},
                           arguments, 0, nullptr);
  if (error == cudaSuccess) error = cudaMemcpy(&result, word, sizeof(int), cudaMemcpyDeviceToHost);
  if (error == cudaSuccess && result != expected) error = cudaErrorLaunchFailure;

  clear_error(cudaFree(word));
  return error;
}

}  // namespace devsel::detail::gpu
