#pragma once

#include <atomic>
#include <optional>
#include <string_view>

#include <devsel/core/device.hpp>
#include <devsel/runtime/selection/status.hpp>

namespace devsel {
namespace detail {

class Gpu;

/// Whether DEVSEL_DEVICE is "cpu", in which case only an explicit "cuda" starts CUDA.
bool cuda_is_switched_off();

/// Whether DEVSEL_DEVICE names a GPU, in which case "auto" must not fall back to the CPU.
bool environment_demands_gpu();

/// The index of the GPU that DEVSEL_DEVICE or a launcher assigns to "auto", if either does. `count`
/// is the number of visible GPUs.
std::optional<int> assigned_gpu(int count);

/// The device chosen for "auto", and the CUDA status that explains the choice.
struct Choice {
  Device device;
  cuda::Status status;
};

/// Chooses the assigned GPU if there is one, or else the first that works. Falls back to the CPU.
Choice choose_automatically();

/// The GPU that plain "cuda" means on this thread.
int current_gpu_index();

/// The index that a CUDA device stands for on this thread. There may be no such GPU.
int gpu_index_of(Device device);

/// The GPU that a CUDA device names. Throws a DeviceError with the reason if it cannot be used.
Gpu& gpu_of(Device device);

/// The device as a tensor reports it: plain "cpu", or a usable GPU with its index.
Device resolve(Device device);

DEVSEL_SINGLETON inline std::atomic<Device> process_default_device{Device{}};
DEVSEL_SINGLETON inline thread_local const Device* scoped_default_device = nullptr;

}  // namespace detail

/// Picks a device from what a person would type: "auto", "cpu", "cuda", "GPU:1".
/// "auto" falls back to the CPU, and cuda::status() says why. Any other request is met or throws.
/// Under a launcher, "auto" is the GPU of this process's local rank.
Device select_device(std::string_view request = "auto");

/// Sets where tensors are made when no device is given, for every thread.
void set_default_device(Device device);

/// The device of this thread's innermost DefaultDevice, or else the one from set_default_device().
Device get_default_device();

/// Changes the default device for this thread until the scope ends: `with torch.device(...)`.
class DefaultDevice {
 public:
  [[nodiscard]] explicit DefaultDevice(Device device);

  ~DefaultDevice() { detail::scoped_default_device = outer_; }
  DefaultDevice(const DefaultDevice&) = delete;
  DefaultDevice& operator=(const DefaultDevice&) = delete;

 private:
  Device device_;
  const Device* outer_ = nullptr;
};

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/runtime/selection/selection-inl.hpp>
#endif
