#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <devsel/core/byte_size.hpp>
#include <devsel/core/format.hpp>
#include <devsel/cpu/isa.hpp>
#include <devsel/cpu/model.hpp>
#include <devsel/cpu/threads.hpp>
#include <devsel/runtime/cuda_devices.hpp>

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

  std::optional<Launcher> launcher;

  /// What keeps CUDA from being used, if no GPU is in use and something is known to.
  cuda::Reason reason = cuda::Reason::none;
  /// Sentences on why a GPU is not in use, or runs slowly.
  std::vector<std::string> notes;

  /// What a device is, in one line.
  std::string describe(Device device) const {
    if (device.is_cpu()) {
      return fmt::format("{}, {}, {} thread{}", cpu, isa, threads, threads == 1 ? "" : "s");
    }
    const cuda::DeviceProperties& gpu =
        gpus.at(static_cast<std::size_t>(device.index().value_or(0)));
    return fmt::format("{}, compute capability {}.{}, {}, PCI {}", gpu.name, gpu.major, gpu.minor,
                       detail::readable_bytes(gpu.total_memory), gpu.pci_bus_id);
  }

  /// A line for each device, for CUDA's versions, for cuBLAS and for a launcher, and the notes.
  std::string str() const {
    std::string text = fmt::format("{:<8}{}", "cpu", describe(DeviceType::cpu));
    for (int index = 0; std::cmp_less(index, gpus.size()); ++index) {
      const Device gpu{DeviceType::cuda, index};
      text += fmt::format("\n{:<8}{}", gpu, describe(gpu));
    }
    text += fmt::format("\n{:<8}driver {}, runtime {}", "CUDA", driver_version, runtime_version);
    if (!cublas_path.empty()) text += fmt::format("\n{:<8}{}", "cuBLAS", cublas_path);
    if (launcher) text += fmt::format("\n{:<8}{}", "job", *launcher);
    for (const std::string& note : notes) text += "\n" + note;
    return text;
  }
};

}  // namespace devsel::bench

namespace devsel::detail::bench {

/// The faults that have been found so far. Looking for more would create contexts.
inline std::vector<cuda::Status> known_faults() {
  if (cuda::device_count() == 0) return {cuda::status()};

  std::vector<cuda::Status> faults;
  for (int index = 0; index < cuda::device_count(); ++index) {
    if (gpus().has_failed_probe(index)) faults.push_back(gpus().probe(index));
  }
  return faults;
}

inline void describe_cublas(devsel::bench::Hardware& machine) {
  for (const Device device : machine.devices) {
    if (device.is_cpu()) continue;

    const LibraryStatus cublas = cublas_status(device);
    if (cublas.failure.empty()) {
      machine.cublas_path = cublas.path;
    } else if (const std::string note = missing_cublas_note(cublas);
               std::ranges::find(machine.notes, note) == machine.notes.end()) {
      machine.notes.push_back(note);
    }
  }
}

}  // namespace devsel::detail::bench

namespace devsel::bench {

/// This machine, with `devices` in use. It creates no context on any other GPU.
inline Hardware hardware(std::vector<Device> devices) {
  bool uses_gpu = false;
  for (Device& device : devices) {
    if (device.is_cpu()) continue;
    device = detail::resolve(device);
    uses_gpu = true;
  }

  Hardware machine;
  machine.devices = std::move(devices);
  machine.cpu = detail::cpu::model_name();
  machine.isa = to_string(detail::cpu::active_isa());
  machine.threads = get_num_threads();
  for (int index = 0; index < cuda::device_count(); ++index) {
    machine.gpus.push_back(cuda::get_device_properties(index));
  }
  machine.driver_version = cuda::driver_version();
  machine.runtime_version = cuda::runtime_version();
  machine.launcher = launcher();

  const std::vector<cuda::Status> faults = detail::bench::known_faults();
  for (const cuda::Status& fault : faults) machine.notes.push_back(fault.message);

  if (uses_gpu) {
    detail::bench::describe_cublas(machine);
  } else if (faults.empty()) {
    machine.notes.emplace_back("No GPU was asked for");
  } else {
    machine.reason = faults.front().reason;
  }
  return machine;
}

}  // namespace devsel::bench
