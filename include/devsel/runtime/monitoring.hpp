#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/core/byte_size.hpp>
#include <devsel/core/format.hpp>
#include <devsel/runtime/cuda_devices.hpp>
#include <devsel/runtime/host_caches.hpp>

namespace devsel {
namespace detail {

inline MemoryStats memory_stats(const GpuArgument& device) {
  Gpu* gpu = device.find();
  return gpu == nullptr ? MemoryStats{} : gpu->allocator().stats();
}

inline std::string summary_row(std::string_view name, const MemoryStats& stats) {
  return fmt::format("\n{:<8}{:>12}{:>12}{:>12}{:>12}", name, readable_bytes(stats.allocated),
                     readable_bytes(stats.peak_allocated), readable_bytes(stats.reserved),
                     readable_bytes(stats.peak_reserved));
}

}  // namespace detail

namespace cuda {

/// The bytes that tensors hold on a GPU, each rounded up to 512.
inline std::size_t memory_allocated(detail::GpuArgument device = {}) {
  return detail::memory_stats(device).allocated;
}

inline std::size_t max_memory_allocated(detail::GpuArgument device = {}) {
  return detail::memory_stats(device).peak_allocated;
}

/// The bytes that devsel has taken from a GPU: its tensors and its cache.
inline std::size_t memory_reserved(detail::GpuArgument device = {}) {
  return detail::memory_stats(device).reserved;
}

inline std::size_t max_memory_reserved(detail::GpuArgument device = {}) {
  return detail::memory_stats(device).peak_reserved;
}

/// Lowers both peaks to the present figures.
inline void reset_peak_memory_stats(detail::GpuArgument device = {}) {
  if (detail::Gpu* gpu = device.find()) gpu->allocator().reset_peaks();
}

/// A table of the figures for a GPU, for pinned memory and for large host tensors.
inline std::string memory_summary(detail::GpuArgument device = {}) {
  std::string table =
      fmt::format("{:<8}{:>12}{:>12}{:>12}{:>12}", "", "allocated", "peak", "reserved", "peak");
  if (detail::Gpu* gpu = device.find()) {
    table += detail::summary_row(gpu->device().str(), gpu->allocator().stats());
  }
  if (detail::CachingAllocator* pinned = detail::find_pinned_allocator()) {
    table += detail::summary_row("pinned", pinned->stats());
  }
  return table + detail::summary_row("cpu", detail::host_allocator().stats());
}

/// Gives all cached memory back to the system: every GPU's, pinned and host.
inline void empty_cache() {
  for (detail::Gpu* gpu : detail::gpus().in_use()) gpu->allocator().empty_cache();
  detail::empty_host_caches();
}

/// A GPU's free and total memory, counting every process.
inline MemoryInfo mem_get_info(detail::GpuArgument device = {}) {
  const int index = device.index();
  return detail::gpus().backend()->memory_info(index);
}

/// The percentage of the last moment in which a GPU was running kernels. Empty where NVML is
/// absent or cannot tell, as under MIG.
inline std::optional<int> utilization(detail::GpuArgument device = {}) {
  const int index = device.index();
  return detail::gpus().backend()->utilization(index);
}

}  // namespace cuda
}  // namespace devsel
