#pragma once

#include <string>

#include <devsel/core/device.hpp>
#include <devsel/core/format.hpp>
#include <devsel/runtime/selection/cuda_devices.hpp>
#include <devsel/runtime/selection/selection.hpp>
#include <devsel/runtime/selection/status.hpp>
#include <devsel/runtime/streams/fault_log.hpp>

namespace devsel {
namespace detail {

DEVSEL_INLINE int GpuArgument::index() const {
  const int index = gpu_index_of(device_);
  const cuda::Status status = gpus().existence(index);
  if (!status.usable) throw DeviceError(status.message);
  return index;
}

DEVSEL_INLINE Gpu* GpuArgument::find() const {
  return !device_.is_cuda() || gpus().in_use().empty() ? nullptr : gpus().find(index());
}

/// The backend, unless there is none or DEVSEL_DEVICE=cpu forbids starting it.
inline Backend* backend_if_allowed() {
  return !gpus().has_started() && cuda_is_switched_off() ? nullptr : gpus().backend();
}

DEVSEL_INLINE LibraryStatus library_status(Provider library, Device device) {
  Gpu& gpu = gpu_of(device);
  return gpu.backend().library_status(library, gpu);
}

DEVSEL_INLINE std::string missing_library_note(Provider library, const LibraryStatus& status) {
  constexpr const char* effects[] = {"matmul uses a slower built-in kernel",
                                     "frozen models do not fuse their products",
                                     "convolution and attention use slower built-in kernels"};
  return fmt::format("{} {}, so {}", name_of(library), status.failure,
                     effects[static_cast<int>(library)]);
}

}  // namespace detail

namespace cuda {

DEVSEL_INLINE bool is_available() { return detail::choose_automatically().status.usable; }

DEVSEL_INLINE int device_count() {
  return detail::backend_if_allowed() == nullptr ? 0 : detail::gpus().device_count().count;
}

DEVSEL_INLINE DeviceProperties get_device_properties(detail::GpuArgument device) {
  const int index = device.index();
  return detail::gpus().backend()->properties(index);
}

DEVSEL_INLINE std::string get_device_name(detail::GpuArgument device) {
  return get_device_properties(device).name;
}

DEVSEL_INLINE Status status() {
  auto [device, status] = detail::choose_automatically();
  if (!status.usable) return status;

  status.message = fmt::format("CUDA is available: {} is {}", device, get_device_name(device));
  const auto path_of = [&message = status.message, on = device](detail::Provider library) {
    const detail::LibraryStatus found = detail::library_status(library, on);
    message += found.failure.empty() ? fmt::format("; {} is {}", name_of(library), found.path)
                                     : "; " + detail::missing_library_note(library, found);
    return found.path;
  };
  status.cublas_path = path_of(detail::Provider::cublas);
  status.cublas_lt_path = path_of(detail::Provider::cublas_lt);
  status.cudnn_path = path_of(detail::Provider::cudnn);
  return status;
}

DEVSEL_INLINE Version driver_version() {
  detail::Backend* backend = detail::backend_if_allowed();
  return backend == nullptr ? Version{} : backend->driver_version();
}

DEVSEL_INLINE Version runtime_version() {
  detail::Backend* backend = detail::backend_if_allowed();
  return backend == nullptr ? Version{} : backend->runtime_version();
}

DEVSEL_INLINE int current_device() { return detail::current_gpu_index(); }

DEVSEL_INLINE void set_device(detail::GpuArgument device) {
  const detail::Gpu& gpu = detail::gpu_of(device.device());
  gpu.backend().set_device(gpu.index());
}

DEVSEL_INLINE void synchronize(detail::GpuArgument device) {
  if (detail::Gpu* gpu = device.find()) {
    gpu->backend().synchronize_device(gpu->index());
    detail::FaultLog::instance().throw_for_device(gpu->index());
  }
}

}  // namespace cuda
}  // namespace devsel
