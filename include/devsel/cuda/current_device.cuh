#pragma once

#include <cuda_runtime.h>
#include <atomic>
#include <optional>

#include <devsel/core/device.hpp>
#include <devsel/cuda/check.cuh>
#include <devsel/cuda/driver.cuh>
#include <devsel/runtime/backend.hpp>

// Since CUDA 12, cudaSetDevice creates a context, which takes hundreds of megabytes. A thread
// starts on GPU 0, so a guard that went back there would waste that on a GPU that nobody uses.
// Instead the return is only noted, until something really needs that GPU.

namespace devsel::detail::gpu {

/// The GPU that this thread is meant to be on, while CUDA has been left on another.
struct Deferral {
  int meant = -1;
  int left_on = -1;

  /// It lapses once the user is seen to have called cudaSetDevice themselves. A call that names
  /// `left_on` changes nothing, and so cannot be seen.
  int resolve(int actual) {
    if (actual == left_on) return meant;
    *this = {};
    return actual;
  }
};

DEVSEL_EXPORT inline thread_local Deferral deferral;

/// Each GPU's primary context, which is the one that the CUDA runtime and devsel use. It is null
/// until devsel has been on that GPU.
DEVSEL_EXPORT inline std::atomic<void*> primary_contexts[Device::max_index + 1] = {};

inline int actual_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

/// Where this thread is, when CUDA says that it is on `actual`.
inline ThreadPlace thread_place(int actual) {
  void* const context = current_context();
  return {deferral.resolve(actual), context == primary_contexts[actual] ? nullptr : context};
}

inline cudaError_t try_set_device(int device) {
  const cudaError_t error = cudaSetDevice(device);
  if (error != cudaSuccess) return error;

  deferral = {};
  if (primary_contexts[device] == nullptr) primary_contexts[device] = current_context();
  return cudaSuccess;
}

inline void set_device(int device) { check(try_set_device(device), "cudaSetDevice"); }

/// Goes back to `place` from the GPU `from`, where CUDA now is.
inline void restore_place(ThreadPlace place, int from) noexcept {
  const bool restored =
      has_context(place.device) && handled(try_set_device(place.device)) == cudaSuccess;
  if (place.own_context != nullptr) {
    make_context_current(place.own_context);
  } else if (!restored) {
    deferral = {place.device, from};
  }
}

/// Puts this thread in a GPU's primary context for the length of a call.
class OnDevice {
 public:
  explicit OnDevice(int device) : device_{device} {
    // Not the runtime's current device: a new thread is on GPU 0 with no context, which cuBLAS
    // cannot work with, and a caller's own context may be on the right GPU.
    void* const context = current_context();
    if (context != nullptr && context == primary_contexts[device]) return;

    const ThreadPlace outer = thread_place(actual_device());
    set_device(device);
    outer_ = outer;
  }

  ~OnDevice() {
    if (outer_) restore_place(*outer_, device_);
  }

  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

 private:
  int device_;
  std::optional<ThreadPlace> outer_;
};

}  // namespace devsel::detail::gpu
