#pragma once

#include <optional>
#include <string>

#include <devsel/backend/cuda/libraries/shared_library.hpp>

namespace devsel::detail::gpu {

/// The few NVML functions that devsel uses. They are declared here, as some toolkits lack nvml.h.
class Nvml {
 public:
  static const Nvml& instance() {
    static const auto* const nvml = new Nvml;
    return *nvml;
  }

  /// NVML numbers GPUs in its own way, so they are matched by PCI bus id.
  std::optional<int> utilization(const std::string& pci_bus_id) const {
    void* device = nullptr;
    Utilization rates{};
    if (!started_ || find_device_(pci_bus_id.c_str(), &device) != success) return std::nullopt;
    if (get_rates_(device, &rates) != success) return std::nullopt;
    return static_cast<int>(rates.gpu);
  }

 private:
  struct Utilization {
    unsigned gpu;
    unsigned memory;
  };

  static constexpr int success = 0;

  Nvml() {
    SharedLibrary library{nvml_file};
    int (*init)() = nullptr;
    library.bind(init, "nvmlInit_v2");
    library.bind(find_device_, "nvmlDeviceGetHandleByPciBusId_v2");
    library.bind(get_rates_, "nvmlDeviceGetUtilizationRates");
    started_ = library.failure().empty() && init() == success;
  }

  int (*find_device_)(const char* pci_bus_id, void** device) = nullptr;
  int (*get_rates_)(void* device, Utilization* rates) = nullptr;
  bool started_ = false;
};

}  // namespace devsel::detail::gpu
