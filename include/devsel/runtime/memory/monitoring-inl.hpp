#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/core/byte_size.hpp>
#include <devsel/core/format.hpp>
#include <devsel/runtime/memory/host_caches.hpp>
#include <devsel/runtime/memory/monitoring.hpp>
#include <devsel/runtime/selection/cuda_devices.hpp>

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

DEVSEL_INLINE std::size_t memory_allocated(detail::GpuArgument device) {
  return detail::memory_stats(device).allocated;
}

DEVSEL_INLINE std::size_t max_memory_allocated(detail::GpuArgument device) {
  return detail::memory_stats(device).peak_allocated;
}

DEVSEL_INLINE std::size_t memory_reserved(detail::GpuArgument device) {
  return detail::memory_stats(device).reserved;
}

DEVSEL_INLINE std::size_t max_memory_reserved(detail::GpuArgument device) {
  return detail::memory_stats(device).peak_reserved;
}

DEVSEL_INLINE void reset_peak_memory_stats(detail::GpuArgument device) {
  if (detail::Gpu* gpu = device.find()) gpu->allocator().reset_peaks();
}

DEVSEL_INLINE std::string memory_summary(detail::GpuArgument device) {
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

DEVSEL_INLINE void empty_cache() {
  for (detail::Gpu* gpu : detail::gpus().in_use()) gpu->allocator().empty_cache();
  detail::empty_host_caches();
}

DEVSEL_INLINE MemoryInfo mem_get_info(detail::GpuArgument device) {
  const int index = device.index();
  return detail::gpus().backend()->memory_info(index);
}

DEVSEL_INLINE std::optional<int> utilization(detail::GpuArgument device) {
  const int index = device.index();
  return detail::gpus().backend()->utilization(index);
}

}  // namespace cuda
}  // namespace devsel
