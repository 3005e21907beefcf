#pragma once

#include <cuda_runtime.h>
#include <atomic>

#include <devsel/core/device.hpp>
#include <devsel/cuda/check.cuh>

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

/// Asks the driver, since the user's own CUDA code may have made the context.
inline bool has_context(int device) {
  static std::atomic<bool> known[Device::max_index + 1] = {};
  if (known[device]) return true;

  using GetState = int (*)(int device, unsigned* flags, int* active);
  void* entry = nullptr;
#if CUDART_VERSION >= 12050
  handled(cudaGetDriverEntryPointByVersion("cuDevicePrimaryCtxGetState", &entry, 12000,
                                           cudaEnableDefault, nullptr));
#else
  handled(
      cudaGetDriverEntryPoint("cuDevicePrimaryCtxGetState", &entry, cudaEnableDefault, nullptr));
#endif
  unsigned flags = 0;
  int active = 0;
  if (entry != nullptr && reinterpret_cast<GetState>(entry)(device, &flags, &active) == 0) {
    known[device] = active != 0;
  }
  return known[device];
}

inline int actual_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

inline int current_device() { return deferral.resolve(actual_device()); }

inline void set_device(int device) {
  check(cudaSetDevice(device), "cudaSetDevice");
  deferral = {};
}

/// Goes back to `device` from `from`, where CUDA now is.
inline void restore_device(int device, int from) noexcept {
  const bool restored = has_context(device) && handled(cudaSetDevice(device)) == cudaSuccess;
  deferral = restored ? Deferral{} : Deferral{device, from};
}

/// Puts CUDA on a GPU for the length of a call.
class OnDevice {
 public:
  explicit OnDevice(int device) : device_{device} {
    const int actual = actual_device();
    if (actual == device) return;

    const int outer = deferral.resolve(actual);
    set_device(device);
    outer_ = outer;
  }

  ~OnDevice() {
    if (outer_ >= 0) restore_device(outer_, device_);
  }

  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

 private:
  int device_;
  int outer_ = -1;
};

}  // namespace devsel::detail::gpu
