#pragma once

#include <cuda_runtime.h>
#include <atomic>
#include <optional>

#include <devsel/backend/cuda/check.cuh>
#include <devsel/backend/cuda/driver.cuh>
#include <devsel/core/device.hpp>
#include <devsel/runtime/backend.hpp>

// Since CUDA 12, cudaSetDevice creates a context, which takes hundreds of megabytes. A thread
// starts on GPU 0, so a guard that switched back to it would waste that memory on an unused GPU.
// Instead the switch back is deferred until something really needs that GPU.

namespace devsel::detail::gpu {

/// A deferred switch: the thread's current GPU is `meant`, although CUDA is still on `left_on`.
struct DeferredSwitch {
  int meant = -1;
  int left_on = -1;

  /// Returns the thread's current GPU, given the one that CUDA reports. The deferral is cancelled
  /// if the user has called cudaSetDevice since, though a call for `left_on` cannot be detected.
  int resolve(int actual) {
    if (actual == left_on) return meant;
    *this = {};
    return actual;
  }
};

DEVSEL_SINGLETON inline thread_local DeferredSwitch deferral;

/// Each GPU's primary context, which is the one that the CUDA runtime and devsel use. It is null
/// until devsel has first switched to that GPU.
DEVSEL_SINGLETON inline std::atomic<void*> primary_contexts[Device::max_index + 1] = {};

inline int actual_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

/// This thread's current GPU and context, given that cudaGetDevice reports `actual`.
inline DeviceContext current_device_context(int actual) {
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

/// Switches back to `place` from the GPU `from`, or defers that if it would create a context.
inline void restore_device_context(DeviceContext place, int from) noexcept {
  const bool restored =
      has_context(place.device) && clear_error(try_set_device(place.device)) == cudaSuccess;
  if (place.own_context != nullptr) {
    make_context_current(place.own_context);
  } else if (!restored) {
    deferral = {place.device, from};
  }
}

/// Makes a GPU's primary context current on this thread until the scope ends.
class OnDevice {
 public:
  explicit OnDevice(int device) : device_{device} {
    // Compare contexts, not device indices: a new thread is on GPU 0 but has no context, which
    // cuBLAS needs, and the caller may have a context of their own on the right GPU.
    void* const context = current_context();
    if (context != nullptr && context == primary_contexts[device]) return;

    const DeviceContext outer = current_device_context(actual_device());
    set_device(device);
    outer_ = outer;
  }

  ~OnDevice() {
    if (outer_) restore_device_context(*outer_, device_);
  }

  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

 private:
  int device_;
  std::optional<DeviceContext> outer_;
};

}  // namespace devsel::detail::gpu
