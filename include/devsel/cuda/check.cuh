#pragma once

#include <cuda_runtime.h>
#include <string>

#include <devsel/core/error.hpp>
#include <devsel/cuda/registration.cuh>

// The null stream would differ from thread to thread, and nothing would order them.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#error "devsel cannot be built with --default-stream per-thread; give each thread a devsel::Stream"
#endif

namespace devsel::detail::gpu {

/// After one of these, every call fails until the process ends.
inline bool is_sticky(cudaError_t error) {
  const int code = error;
  return code == 226 || code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719) ||
         code == 721 || code == 810 || code == 911;
}

/// Clears an error that has been dealt with, or the next launch would be blamed for it.
inline cudaError_t handled(cudaError_t error) {
  if (error != cudaSuccess) (void)cudaGetLastError();
  return error;
}

[[noreturn]] DEVSEL_COLD inline void throw_cuda_error(cudaError_t error, const char* call) {
  std::string message = std::string{call} + " failed: " + cudaGetErrorString(handled(error)) +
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

/// For the answer to a query: true if the work has finished.
inline bool check_ready(cudaError_t error, const char* call) {
  if (error == cudaErrorNotReady) return handled(error) == cudaSuccess;
  check(error, call);
  return true;
}

}  // namespace devsel::detail::gpu
