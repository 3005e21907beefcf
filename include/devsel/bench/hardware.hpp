#pragma once

#include <optional>
#include <string>
#include <vector>

#include <devsel/core/device.hpp>
#include <devsel/runtime/selection/launcher.hpp>
#include <devsel/runtime/selection/status.hpp>

namespace devsel::bench {

/// A machine, and the devices in it that are in use.
struct Hardware : detail::Printable {
  std::vector<Device> devices;

  std::string cpu;
  std::string isa;
  int threads = 0;

  std::vector<cuda::DeviceProperties> gpus;  ///< All that are visible, by index.
  cuda::Version driver_version;
  cuda::Version runtime_version;
  std::string cublas_path;  ///< Empty unless a GPU in use has cuBLAS.
  std::string cudnn_path;   ///< Likewise.

  std::optional<Launcher> launcher;

  /// Why CUDA cannot be used, if no GPU is in use and the reason is known.
  cuda::Reason reason = cuda::Reason::none;
  /// Messages that explain why a GPU is not in use, or runs slowly.
  std::vector<std::string> notes;

  /// Describes a device in one line.
  std::string describe(Device device) const;

  /// A line for each device, for CUDA's versions, for each library and for a launcher, and the
  /// notes.
  std::string str() const;
};

/// Describes this machine, with `devices` in use. It creates no context on any other GPU.
Hardware hardware(std::vector<Device> devices);

}  // namespace devsel::bench

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/bench/hardware-inl.hpp>
#endif
