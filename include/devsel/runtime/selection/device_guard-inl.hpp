#pragma once

#include <devsel/core/device.hpp>
#include <devsel/core/error.hpp>
#include <devsel/runtime/fork.hpp>
#include <devsel/runtime/gpu.hpp>
#include <devsel/runtime/selection/device_guard.hpp>
#include <devsel/runtime/selection/selection.hpp>

namespace devsel {

DEVSEL_INLINE DeviceGuard::DeviceGuard(Device device) {
  if (!device.is_cuda()) return;

  const detail::Gpu& gpu = detail::gpu_of(device);
  backend_ = &gpu.backend();
  outer_ = backend_->current_device_context();
  backend_->set_device(gpu.index());
}

DEVSEL_INLINE DeviceGuard::~DeviceGuard() {
  if (backend_ == nullptr || detail::forked_after_cuda_init) return;
  detail::best_effort([this] { backend_->restore_device_context(outer_); });
}

}  // namespace devsel
