#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <devsel/platform/windows/api.hpp>

namespace devsel::detail::platform {

inline std::int64_t online_cpus() {
  const std::int64_t online = win32::active_processors(win32::all_groups);
  return online > 0 ? online : 1;
}

/// A mask covers only one group of at most 64 CPUs. From Windows 11 on, a process has all the
/// groups.
inline std::int64_t affinity_cpus() {
  std::uintptr_t own = 0;
  std::uintptr_t system = 0;
  win32::affinity(win32::current_process(), &own, &system);

  std::uint16_t groups = 0;
  if (own == system && online_cpus() > std::popcount(own)) {
    win32::processor_groups(win32::current_process(), &groups, nullptr);
  }
  return own == 0 || groups > 1 ? online_cpus() : std::popcount(own);
}

inline std::int64_t level2_cache_bytes() {
  win32::Dword bytes = 0;
  win32::processor_parts(nullptr, &bytes);
  std::vector<win32::ProcessorPart> parts(bytes / sizeof(win32::ProcessorPart));
  if (!win32::processor_parts(parts.data(), &bytes)) return 0;

  for (const win32::ProcessorPart& part : parts) {
    if (part.relation == win32::relation_cache && part.cache_level == 2) return part.cache_bytes;
  }
  return 0;
}

inline std::string read_system_file(const std::string& /*path*/, std::size_t /*most_bytes*/ = 0) {
  return {};
}

}  // namespace devsel::detail::platform
