#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <devsel/runtime/selection/cuda_devices.hpp>

namespace devsel::cuda {

/// The bytes that tensors hold on a GPU, each rounded up to 512.
std::size_t memory_allocated(detail::GpuArgument device = {});

/// The peak of memory_allocated() since the program started or the peaks were reset.
std::size_t max_memory_allocated(detail::GpuArgument device = {});

/// The bytes that devsel has taken from a GPU: its tensors and its cache.
std::size_t memory_reserved(detail::GpuArgument device = {});

/// The peak of memory_reserved() since the program started or the peaks were reset.
std::size_t max_memory_reserved(detail::GpuArgument device = {});

/// Resets both peaks to the current values.
void reset_peak_memory_stats(detail::GpuArgument device = {});

/// A table of memory statistics for a GPU, for pinned memory and for large host tensors.
std::string memory_summary(detail::GpuArgument device = {});

/// Gives all cached memory back to the system: every GPU's, pinned and host.
void empty_cache();

/// A GPU's free and total memory, counting every process.
MemoryInfo mem_get_info(detail::GpuArgument device = {});

/// The percentage of NVML's last sampling period in which a GPU was running kernels. Empty where
/// NVML is absent or cannot measure it, as under MIG.
std::optional<int> utilization(detail::GpuArgument device = {});

}  // namespace devsel::cuda

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/runtime/memory/monitoring-inl.hpp>
#endif
