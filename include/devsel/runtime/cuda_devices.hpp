#pragma once

#include <string>

#include <devsel/core/device.hpp>
#include <devsel/core/format.hpp>
#include <devsel/runtime/fault_log.hpp>
#include <devsel/runtime/selection.hpp>
#include <devsel/runtime/status.hpp>

template <>
struct fmt::formatter<devsel::cuda::Reason> : devsel::detail::TextFormatter {};

namespace devsel {
namespace detail {

/// Names a GPU as torch.cuda's functions do: by index, by Device, or by default the current one.
class GpuArgument {
 public:
  GpuArgument() = default;
  GpuArgument(int index) : device_{DeviceType::cuda, index} {}

  template <std::convertible_to<Device> Name>
  GpuArgument(const Name& device) : device_{device} {}

  Device device() const { return device_; }

  /// The index of a GPU that exists. Creates no context.
  int index() const {
    const int index = gpu_index_of(device_);
    const cuda::Status status = gpus().existence(index);
    if (!status.usable) throw DeviceError(status.message);
    return index;
  }

  /// The GPU if devsel has used it, else null. Does not start CUDA.
  Gpu* find() const {
    return device_.is_cpu() || gpus().in_use().empty() ? nullptr : gpus().find(index());
  }

 private:
  Device device_{DeviceType::cuda};
};

/// The backend, unless there is none or DEVSEL_DEVICE=cpu forbids starting it.
inline Backend* backend_if_allowed() {
  return !gpus().has_started() && cuda_is_switched_off() ? nullptr : gpus().backend();
}

inline LibraryStatus cublas_status(Device device) {
  Gpu& gpu = gpu_of(device);
  return gpu.backend().cublas_status(gpu);
}

/// The sentence that says why matmul is slow on a GPU.
inline std::string missing_cublas_note(const LibraryStatus& cublas) {
  return "cuBLAS " + cublas.failure + ", so matmul uses a slower built-in kernel";
}

}  // namespace detail

namespace cuda {

/// Whether select_device() would choose a GPU.
inline bool is_available() { return detail::choose_automatically().status.usable; }

/// How many GPUs this process can see, whether or not they can run its kernels.
inline int device_count() {
  return detail::backend_if_allowed() == nullptr ? 0 : detail::gpus().census().count;
}

inline DeviceProperties get_device_properties(detail::GpuArgument device = {}) {
  const int index = device.index();
  return detail::gpus().backend()->properties(index);
}

inline std::string get_device_name(detail::GpuArgument device = {}) {
  return get_device_properties(device).name;
}

/// Which GPU select_device() chooses; or why it chooses none, and what to do about that.
inline Status status() {
  auto [device, status] = detail::choose_automatically();
  if (!status.usable) return status;

  const detail::LibraryStatus cublas = detail::cublas_status(device);
  status.cublas_path = cublas.path;
  status.message = fmt::format(
      "CUDA is available: {} is {}; {}", device, get_device_name(device),
      cublas.failure.empty() ? "cuBLAS is " + cublas.path : detail::missing_cublas_note(cublas));
  return status;
}

/// The newest CUDA that the driver supports. Both versions are none under DEVSEL_DEVICE=cpu.
inline Version driver_version() {
  detail::Backend* backend = detail::backend_if_allowed();
  return backend == nullptr ? Version{} : backend->driver_version();
}

/// The CUDA that this program was built with.
inline Version runtime_version() {
  detail::Backend* backend = detail::backend_if_allowed();
  return backend == nullptr ? Version{} : backend->runtime_version();
}

/// The GPU that plain "cuda" means on this thread.
inline int current_device() { return detail::current_gpu_index(); }

inline void set_device(detail::GpuArgument device) {
  const detail::Gpu& gpu = detail::gpu_of(device.device());
  gpu.backend().set_device(gpu.index());
}

/// Blocks until a GPU has finished all its work. Does nothing for the CPU, or where no GPU is used.
inline void synchronize(detail::GpuArgument device = {}) {
  if (detail::Gpu* gpu = device.find()) {
    gpu->backend().synchronize_device(gpu->index());
    detail::FaultLog::instance().throw_for_device(gpu->index());
  }
}

}  // namespace cuda
}  // namespace devsel
