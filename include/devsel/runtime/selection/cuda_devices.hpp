#pragma once

#include <concepts>
#include <string>

#include <devsel/core/format.hpp>
#include <devsel/runtime/backend.hpp>

template <>
struct fmt::formatter<devsel::cuda::Reason> : devsel::detail::TextFormatter {};

namespace devsel {
namespace detail {

class Gpu;

/// Names a GPU as torch.cuda's functions do: by index, by Device, or by default the current one.
class GpuArgument {
 public:
  GpuArgument() = default;
  GpuArgument(int index) : device_{DeviceType::cuda, index} {}

  template <std::convertible_to<Device> Name>
  GpuArgument(const Name& device) : device_{device} {}

  Device device() const { return device_; }

  /// The GPU's index; throws DeviceError if there is no such GPU. Creates no CUDA context.
  int index() const;

  /// The GPU if devsel has used it, else null. Does not start CUDA.
  Gpu* find() const;

 private:
  Device device_{DeviceType::cuda};
};

/// Loads and starts a library on `device` if necessary, and returns its path or why it failed.
LibraryStatus library_status(Provider library, Device device);

/// The message that explains what is slower because a library is unavailable.
std::string missing_library_note(Provider library, const LibraryStatus& status);

}  // namespace detail

namespace cuda {

/// Whether select_device() would choose a GPU.
bool is_available();

/// How many GPUs this process can see, whether or not they can run its kernels.
int device_count();

DeviceProperties get_device_properties(detail::GpuArgument device = {});

std::string get_device_name(detail::GpuArgument device = {});

/// Which GPU select_device() chooses; or why it chooses none, and what to do about that.
Status status();

/// The newest CUDA version that the driver supports. This and runtime_version() give "none" if
/// DEVSEL_DEVICE=cpu has kept CUDA from starting.
Version driver_version();

/// The CUDA version that this program was built with.
Version runtime_version();

/// The GPU that plain "cuda" means on this thread.
int current_device();

/// Makes `device` this thread's current GPU. Throws DeviceError if it cannot be used.
void set_device(detail::GpuArgument device);

/// Blocks until a GPU has finished all its work. Does nothing for the CPU, or where no GPU is used.
void synchronize(detail::GpuArgument device = {});

}  // namespace cuda
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/runtime/selection/cuda_devices-inl.hpp>
#endif
