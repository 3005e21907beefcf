#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/core/device.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/runtime/selection/gpu_registry.hpp>
#include <devsel/runtime/selection/launcher.hpp>
#include <devsel/runtime/selection/selection.hpp>

namespace devsel {
namespace detail {

/// The device that DEVSEL_DEVICE selects for "auto", if it names one.
inline std::optional<Device> device_from_environment() {
  const std::string text = normalize_device_name(environment("DEVSEL_DEVICE"));
  if (text.empty() || text == "auto") return std::nullopt;
  try {
    if (text == "meta") throw DeviceError("nothing can be computed on \"meta\"");
    return Device{text};
  } catch (const DeviceError& error) {
    throw DeviceError(std::string{"DEVSEL_DEVICE: "} + error.what());
  }
}

DEVSEL_INLINE bool cuda_is_switched_off() {
  const std::optional<Device> wanted = device_from_environment();
  return wanted && wanted->is_cpu();
}

DEVSEL_INLINE bool environment_demands_gpu() {
  return device_from_environment().value_or(Device{}).is_cuda();
}

DEVSEL_INLINE std::optional<int> assigned_gpu(int count) {
  const std::optional<int> named = device_from_environment().value_or(Device{}).index();
  if (named) return named;

  // The modulo also handles a launcher that makes only one GPU visible to each rank, as cuda:0.
  const std::optional<Launcher> job = launcher();
  if (job && job->world_size > 1) return job->local_rank % count;
  return std::nullopt;
}

DEVSEL_INLINE Choice choose_automatically() {
  if (cuda_is_switched_off()) {
    return {{}, unavailable(cuda::Reason::disabled, "DEVSEL_DEVICE is cpu; unset it to use a GPU")};
  }
  const DeviceCount counted = gpus().device_count();
  if (!counted.status.usable) return {{}, counted.status};

  const std::optional<int> assigned = assigned_gpu(counted.count);
  const int first = assigned.value_or(0);
  const int last = assigned.value_or(counted.count - 1);
  for (int index = first; index <= last; ++index) {
    cuda::Status status = gpus().probe(index);
    if (status.usable) return {{DeviceType::cuda, index}, std::move(status)};
  }
  return {{}, gpus().probe(first)};
}

DEVSEL_INLINE int current_gpu_index() {
  const DeviceCount counted = gpus().device_count();
  if (!counted.status.usable) throw DeviceError(counted.status.message);

  // Once is_available() has returned true, "cuda" must work even if GPU 0 is unusable.
  const int current = gpus().backend()->current_device_context().device;
  if (gpus().find(current) != nullptr || !gpus().has_failed_probe(current)) return current;
  const auto working = gpus().in_use();
  return working.empty() ? current : working.front()->index();
}

DEVSEL_INLINE int gpu_index_of(Device device) {
  if (!device.is_cuda()) throw DeviceError("expected a CUDA device, but got " + device.str());
  const std::optional<int> index = device.index();
  return index ? *index : current_gpu_index();
}

DEVSEL_INLINE Gpu& gpu_of(Device device) { return gpus().require(gpu_index_of(device)); }

DEVSEL_INLINE Device resolve(Device device) {
  return device.is_cuda() ? gpu_of(device).device() : Device{device.type()};
}

}  // namespace detail

DEVSEL_INLINE Device select_device(std::string_view request) {
  const std::string text = detail::normalize_device_name(request);
  if (text == "meta") throw DeviceError("select_device: nothing can be computed on \"meta\"");
  if (text != "auto") return detail::resolve(Device{text});

  const detail::Choice choice = detail::choose_automatically();
  if (detail::environment_demands_gpu() && !choice.status.usable)
    throw DeviceError(choice.status.message);
  return choice.device;
}

DEVSEL_INLINE void set_default_device(Device device) {
  (void)detail::resolve(device);
  detail::process_default_device = device;
}

DEVSEL_INLINE Device get_default_device() {
  const Device* scoped = detail::scoped_default_device;
  return detail::resolve(scoped != nullptr ? *scoped : detail::process_default_device.load());
}

// If this is inlined, GCC 12 can give a false warning about a dangling pointer.
DEVSEL_NOINLINE DEVSEL_INLINE DefaultDevice::DefaultDevice(Device device) : device_{device} {
  (void)detail::resolve(device);
  outer_ = std::exchange(detail::scoped_default_device, &device_);
}

}  // namespace devsel
