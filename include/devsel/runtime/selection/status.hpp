#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

#include <devsel/core/printable.hpp>

namespace devsel::cuda {

/// Why CUDA cannot be used.
enum class Reason : std::uint8_t {
  none,
  disabled,
  built_without_cuda,
  no_driver,
  old_driver,
  stub_library,
  no_device,
  hidden,
  no_such_device,
  driver_mismatch,
  unsupported_compat,
  system_not_ready,
  initialization_failed,
  forked,
  no_uvm,
  out_of_memory,
  busy,
  no_kernel_image,
  ptx_too_new,
  other,
};

/// The enumerator's own name.
constexpr std::string_view to_string(Reason reason) {
  switch (reason) {
    case Reason::none: return "none";
    case Reason::disabled: return "disabled";
    case Reason::built_without_cuda: return "built_without_cuda";
    case Reason::no_driver: return "no_driver";
    case Reason::old_driver: return "old_driver";
    case Reason::stub_library: return "stub_library";
    case Reason::no_device: return "no_device";
    case Reason::hidden: return "hidden";
    case Reason::no_such_device: return "no_such_device";
    case Reason::driver_mismatch: return "driver_mismatch";
    case Reason::unsupported_compat: return "unsupported_compat";
    case Reason::system_not_ready: return "system_not_ready";
    case Reason::initialization_failed: return "initialization_failed";
    case Reason::forked: return "forked";
    case Reason::no_uvm: return "no_uvm";
    case Reason::out_of_memory: return "out_of_memory";
    case Reason::busy: return "busy";
    case Reason::no_kernel_image: return "no_kernel_image";
    case Reason::ptx_too_new: return "ptx_too_new";
    case Reason::other: break;
  }
  return "other";
}

template <class Traits>
auto& operator<<(std::basic_ostream<char, Traits>& stream, Reason reason) {
  return stream << to_string(reason);
}

/// Whether a GPU can be used; if not, why not and what to do about it.
struct Status : detail::Printable {
  bool usable = true;
  Reason reason = Reason::none;
  std::string message;
  // The file that each library was loaded from; empty if devsel runs without it.
  std::string cublas_path{};
  std::string cublas_lt_path{};
  std::string cudnn_path{};

  const std::string& str() const { return message; }
};

/// A GPU's name and hardware specification.
struct DeviceProperties {
  std::string name;
  int major = 0;  ///< Compute capability.
  int minor = 0;
  std::size_t total_memory = 0;
  int multi_processor_count = 0;
  std::string pci_bus_id;
};

/// A GPU's memory in bytes, counting every process.
struct MemoryInfo {
  std::size_t free = 0;
  std::size_t total = 0;
};

/// A CUDA version. 0.0 means that there is none.
struct Version : detail::Printable {
  int major = 0;
  int minor = 0;

  explicit operator bool() const { return major != 0; }
  std::string str() const {
    return major == 0 ? "none" : std::to_string(major) + "." + std::to_string(minor);
  }
};

}  // namespace devsel::cuda
