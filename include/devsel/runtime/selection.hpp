#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/core/device.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/runtime/gpu_registry.hpp>
#include <devsel/runtime/launcher.hpp>

namespace devsel {
namespace detail {

/// The device that DEVSEL_DEVICE gives "auto", if it names one.
inline std::optional<Device> device_from_environment() {
  const std::string text = respell_device(environment("DEVSEL_DEVICE"));
  if (text.empty() || text == "auto") return std::nullopt;
  try {
    return Device{text};
  } catch (const DeviceError& error) {
    throw DeviceError(std::string{"DEVSEL_DEVICE: "} + error.what());
  }
}

/// Whether the user has asked that devsel start CUDA only for an explicit "cuda".
inline bool cuda_is_switched_off() {
  const std::optional<Device> wanted = device_from_environment();
  return wanted && wanted->is_cpu();
}

/// The one GPU of `count` that "auto" may take, if DEVSEL_DEVICE or a launcher decides that.
inline std::optional<int> assigned_gpu(int count) {
  const std::optional<int> named = device_from_environment().value_or(Device{}).index();
  if (named) return named;

  // The remainder also serves a launcher that shows each rank only its own GPU, as cuda:0.
  const std::optional<Launcher> job = launcher();
  if (job && job->world_size > 1) return job->local_rank % count;
  return std::nullopt;
}

/// What "auto" gives, and the state of CUDA that led to it.
struct Choice {
  Device device;
  cuda::Status status;
};

inline Choice choose_automatically() {
  if (cuda_is_switched_off()) {
    return {{}, unavailable(cuda::Reason::disabled, "DEVSEL_DEVICE is cpu; unset it to use a GPU")};
  }
  const Census census = gpus().census();
  if (!census.status.usable) return {{}, census.status};

  const std::optional<int> assigned = assigned_gpu(census.count);
  const int first = assigned.value_or(0);
  const int last = assigned.value_or(census.count - 1);
  for (int index = first; index <= last; ++index) {
    cuda::Status status = gpus().probe(index);
    if (status.usable) return {{DeviceType::cuda, index}, std::move(status)};
  }
  return {{}, gpus().probe(first)};
}

/// The GPU that plain "cuda" means on this thread.
inline int current_gpu_index() {
  const Census census = gpus().census();
  if (!census.status.usable) throw DeviceError(census.status.message);

  // After is_available() has said yes, "cuda" must work even if GPU 0 is the one that does not.
  const int current = gpus().backend()->thread_place().device;
  if (gpus().find(current) != nullptr || !gpus().has_failed_probe(current)) return current;
  const auto working = gpus().in_use();
  return working.empty() ? current : working.front()->index();
}

/// The index that a CUDA device stands for on this thread. There may be no such GPU.
inline int gpu_index_of(Device device) {
  if (device.is_cpu()) throw DeviceError("expected a CUDA device, but got " + device.str());
  const std::optional<int> index = device.index();
  return index ? *index : current_gpu_index();
}

/// The GPU that a CUDA device names. Throws the reason if it cannot be used.
inline Gpu& gpu_of(Device device) { return gpus().require(gpu_index_of(device)); }

/// The device as a tensor reports it: plain "cpu", or a usable GPU with its index.
inline Device resolve(Device device) {
  return device.is_cpu() ? Device{} : gpu_of(device).device();
}

DEVSEL_EXPORT inline std::atomic<Device> process_default_device{Device{}};
DEVSEL_EXPORT inline thread_local const Device* scoped_default_device = nullptr;

}  // namespace detail

/// Picks a device from what a person would type: "auto", "cpu", "cuda", "GPU:1".
/// "auto" falls back to the CPU, and cuda::status() says why. Any other request is met or throws.
/// Under a launcher, "auto" is the GPU of this process's local rank.
inline Device select_device(std::string_view request = "auto") {
  const std::string text = detail::respell_device(request);
  if (text != "auto") return detail::resolve(Device{text});

  const detail::Choice choice = detail::choose_automatically();
  const bool demands_gpu = detail::device_from_environment().value_or(Device{}).is_cuda();
  if (demands_gpu && !choice.status.usable) throw DeviceError(choice.status.message);
  return choice.device;
}

/// Sets where tensors are made when no device is given, for every thread.
inline void set_default_device(Device device) {
  (void)detail::resolve(device);
  detail::process_default_device = device;
}

inline Device get_default_device() {
  const Device* scoped = detail::scoped_default_device;
  return detail::resolve(scoped != nullptr ? *scoped : detail::process_default_device.load());
}

/// Changes the default device for this thread until the scope ends: `with torch.device(...)`.
class DefaultDevice {
 public:
  // Inlined, it can draw a false warning of a dangling pointer from GCC 12.
  [[nodiscard]] DEVSEL_NOINLINE explicit DefaultDevice(Device device) : device_{device} {
    (void)detail::resolve(device);
    outer_ = std::exchange(detail::scoped_default_device, &device_);
  }

  ~DefaultDevice() { detail::scoped_default_device = outer_; }
  DefaultDevice(const DefaultDevice&) = delete;
  DefaultDevice& operator=(const DefaultDevice&) = delete;

 private:
  Device device_;
  const Device* outer_ = nullptr;
};

}  // namespace devsel
