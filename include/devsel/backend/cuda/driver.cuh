#pragma once

#include <cuda_runtime.h>
#include <atomic>

#include <devsel/backend/cuda/check.cuh>
#include <devsel/core/device.hpp>

// Context functions that only the CUDA driver API has. They are looked up through the runtime,
// since linking libcuda would stop a program from starting where there is no driver.

namespace devsel::detail::gpu {

/// A driver API function, looked up at its first call.
template <class... Arguments>
class DriverFunction {
 public:
  constexpr explicit DriverFunction(const char* name) : name_{name} {}

  /// Returns whether it succeeded.
  bool operator()(Arguments... arguments) noexcept {
    void* entry = entry_.load(std::memory_order_relaxed);
    if (entry == nullptr) entry_ = entry = find();
    return entry != nullptr && reinterpret_cast<int (*)(Arguments...)>(entry)(arguments...) == 0;
  }

 private:
  void* find() const {
    void* entry = nullptr;
#if CUDART_VERSION >= 12050
    clear_error(cudaGetDriverEntryPointByVersion(name_, &entry, 12000, cudaEnableDefault, nullptr));
#else
    clear_error(cudaGetDriverEntryPoint(name_, &entry, cudaEnableDefault, nullptr));
#endif
    return entry;
  }

  const char* name_;
  std::atomic<void*> entry_ = nullptr;
};

/// The context that this thread's CUDA calls go to; null if it has none yet.
inline void* current_context() noexcept {
  static DriverFunction<void**> get_current{"cuCtxGetCurrent"};
  void* context = nullptr;
  return get_current(&context) ? context : nullptr;
}

inline void make_context_current(void* context) noexcept {
  static DriverFunction<void*> set_current{"cuCtxSetCurrent"};
  set_current(context);
}

/// Whether a GPU's primary context has been made, perhaps by the user's own CUDA code.
inline bool has_context(int device) noexcept {
  static DriverFunction<int, unsigned*, int*> get_state{"cuDevicePrimaryCtxGetState"};
  static std::atomic<bool> known[Device::max_index + 1] = {};

  unsigned flags = 0;
  int active = 0;
  if (!known[device] && get_state(device, &flags, &active)) known[device] = active != 0;
  return known[device];
}

}  // namespace devsel::detail::gpu
