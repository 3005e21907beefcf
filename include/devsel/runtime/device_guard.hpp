#pragma once

#include <devsel/core/device.hpp>
#include <devsel/core/error.hpp>
#include <devsel/runtime/fork.hpp>
#include <devsel/runtime/selection.hpp>

namespace devsel {

/// Makes a GPU current for this thread until the scope ends. For the CPU it does nothing.
class DeviceGuard {
 public:
  [[nodiscard]] explicit DeviceGuard(int index) : DeviceGuard{Device{DeviceType::cuda, index}} {}

  [[nodiscard]] explicit DeviceGuard(Device device) {
    if (device.is_cpu()) return;

    const detail::Gpu& gpu = detail::gpu_of(device);
    backend_ = &gpu.backend();
    outer_ = backend_->thread_place();
    backend_->set_device(gpu.index());
  }

  ~DeviceGuard() {
    if (backend_ == nullptr || detail::cuda_lost_to_fork) return;
    detail::best_effort([this] { backend_->restore_place(outer_); });
  }

  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;

 private:
  detail::Backend* backend_ = nullptr;
  detail::ThreadPlace outer_;
};

}  // namespace devsel
