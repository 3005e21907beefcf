#pragma once

#include <devsel/runtime/backend.hpp>

namespace devsel {

/// Makes a GPU current for this thread until the scope ends. For the CPU it does nothing.
class DeviceGuard {
 public:
  [[nodiscard]] explicit DeviceGuard(int index) : DeviceGuard{Device{DeviceType::cuda, index}} {}

  [[nodiscard]] explicit DeviceGuard(Device device);

  ~DeviceGuard();

  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;

 private:
  detail::Backend* backend_ = nullptr;
  detail::DeviceContext outer_;
};

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/runtime/selection/device_guard-inl.hpp>
#endif
