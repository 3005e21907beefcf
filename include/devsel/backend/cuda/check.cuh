#pragma once

#include <cuda_runtime.h>
#include <string>

#include <devsel/backend/cuda/registration.cuh>
#include <devsel/core/error.hpp>

// With that option each thread has its own null stream, and nothing would synchronise them.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#error "devsel cannot be built with --default-stream per-thread; give each thread a devsel::Stream"
#endif

namespace devsel::detail::gpu {

/// After a sticky error, every CUDA call fails until the process ends.
inline bool is_sticky(cudaError_t error) {
  const int code = error;
  return code == 226 || code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719) ||
         code == 721 || code == 810 || code == 911;
}

/// Clears CUDA's last error once it has been handled, so that the next launch does not report it.
inline cudaError_t clear_error(cudaError_t error) {
  if (error != cudaSuccess) (void)cudaGetLastError();
  return error;
}

[[noreturn]] DEVSEL_COLD inline void throw_cuda_error(cudaError_t error, const char* call) {
  std::string message = std::string{call} + " failed: " + cudaGetErrorString(clear_error(error)) +
                        " (" + cudaGetErrorName(error) + ")";
  if (error == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  if (is_sticky(error)) {
    message +=
        "; an earlier kernel may be the cause, and CUDA cannot be used again until the program "
        "restarts";
  }
  throw DeviceError(message);
}

inline void check(cudaError_t error, const char* call) {
  if (error != cudaSuccess) throw_cuda_error(error, call);
}

inline int device_attribute(cudaDeviceAttr attribute, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
  return value;
}

/// Of the GPU's compute capability.
inline int major_version(int device) {
  return device_attribute(cudaDevAttrComputeCapabilityMajor, device);
}

/// Checks the result of a stream or event query, and returns whether the work has finished.
inline bool check_ready(cudaError_t error, const char* call) {
  if (error == cudaErrorNotReady) return clear_error(error) == cudaSuccess;
  check(error, call);
  return true;
}

}  // namespace devsel::detail::gpu
