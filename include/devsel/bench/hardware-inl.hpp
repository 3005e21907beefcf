#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <devsel/backend/cpu/simd/isa.hpp>
#include <devsel/backend/cpu/threads/threads.hpp>
#include <devsel/bench/hardware.hpp>
#include <devsel/core/byte_size.hpp>
#include <devsel/core/format.hpp>
#include <devsel/platform/cpuid.hpp>
#include <devsel/runtime/selection/cuda_devices.hpp>
#include <devsel/runtime/selection/gpu_registry.hpp>
#include <devsel/runtime/selection/selection.hpp>

namespace devsel {
namespace bench {

DEVSEL_INLINE std::string Hardware::describe(Device device) const {
  if (device.is_cpu()) {
    return fmt::format("{}, {}, {} thread{}", cpu, isa, threads, threads == 1 ? "" : "s");
  }
  const cuda::DeviceProperties& gpu = gpus.at(static_cast<std::size_t>(device.index().value_or(0)));
  return fmt::format("{}, compute capability {}.{}, {}, PCI {}", gpu.name, gpu.major, gpu.minor,
                     detail::readable_bytes(gpu.total_memory), gpu.pci_bus_id);
}

DEVSEL_INLINE std::string Hardware::str() const {
  std::string text = fmt::format("{:<8}{}", "cpu", describe(DeviceType::cpu));
  for (int index = 0; std::cmp_less(index, gpus.size()); ++index) {
    const Device gpu{DeviceType::cuda, index};
    text += fmt::format("\n{:<8}{}", gpu, describe(gpu));
  }
  text += fmt::format("\n{:<8}driver {}, runtime {}", "CUDA", driver_version, runtime_version);
  if (!cublas_path.empty()) text += fmt::format("\n{:<8}{}", "cuBLAS", cublas_path);
  if (!cudnn_path.empty()) text += fmt::format("\n{:<8}{}", "cuDNN", cudnn_path);
  if (launcher) text += fmt::format("\n{:<8}{}", "job", *launcher);
  for (const std::string& note : notes) text += "\n" + note;
  return text;
}

}  // namespace bench

namespace detail::bench {

/// The GPU failures that are already known. Testing the other GPUs would create contexts on them.
inline std::vector<cuda::Status> known_gpu_failures() {
  if (cuda::device_count() == 0) return {cuda::status()};

  std::vector<cuda::Status> faults;
  for (int index = 0; index < cuda::device_count(); ++index) {
    if (gpus().has_failed_probe(index)) faults.push_back(gpus().probe(index));
  }
  return faults;
}

/// Returns its path, or notes why it is missing.
inline std::string find_library(Provider library, devsel::bench::Hardware& machine) {
  std::string path;
  for (const Device device : machine.devices) {
    if (device.is_cpu()) continue;

    const LibraryStatus found = library_status(library, device);
    if (found.failure.empty()) {
      path = found.path;
    } else if (const std::string note = missing_library_note(library, found);
               std::ranges::find(machine.notes, note) == machine.notes.end()) {
      machine.notes.push_back(note);
    }
  }
  return path;
}

}  // namespace detail::bench

namespace bench {

DEVSEL_INLINE Hardware hardware(std::vector<Device> devices) {
  bool uses_gpu = false;
  for (Device& device : devices) {
    if (device.is_cpu()) continue;
    device = detail::resolve(device);
    uses_gpu = true;
  }

  Hardware machine;
  machine.devices = std::move(devices);
  machine.cpu = detail::platform::cpu_name();
  machine.isa = to_string(detail::cpu::active_isa());
  machine.threads = get_num_threads();
  for (int index = 0; index < cuda::device_count(); ++index) {
    machine.gpus.push_back(cuda::get_device_properties(index));
  }
  machine.driver_version = cuda::driver_version();
  machine.runtime_version = cuda::runtime_version();
  machine.launcher = launcher();

  const std::vector<cuda::Status> faults = detail::bench::known_gpu_failures();
  for (const cuda::Status& fault : faults) machine.notes.push_back(fault.message);

  if (uses_gpu) {
    machine.cublas_path = detail::bench::find_library(detail::Provider::cublas, machine);
    machine.cudnn_path = detail::bench::find_library(detail::Provider::cudnn, machine);
  } else if (faults.empty()) {
    machine.notes.emplace_back("No GPU was asked for");
  } else {
    machine.reason = faults.front().reason;
  }
  return machine;
}

}  // namespace bench
}  // namespace devsel
