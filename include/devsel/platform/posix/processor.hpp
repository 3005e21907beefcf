#pragma once

#include <sched.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>

namespace devsel::detail::platform {

inline std::int64_t online_cpus() {
  const std::int64_t online = sysconf(_SC_NPROCESSORS_ONLN);
  return online > 0 ? online : 1;
}

inline std::int64_t affinity_cpus() {
#ifdef __linux__
  cpu_set_t masks[8];  // One set holds 1,024 CPUs, and the call fails if the kernel has more.
  if (sched_getaffinity(0, sizeof masks, masks) == 0) return CPU_COUNT_S(sizeof masks, masks);
#endif
  return online_cpus();
}

inline std::int64_t level2_cache_bytes() {
#ifdef _SC_LEVEL2_CACHE_SIZE
  if (const std::int64_t bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0) return bytes;
#endif
  return 0;
}

inline std::string read_system_file(const std::string& path, std::size_t most_bytes = 16384) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};

  std::string text(most_bytes, '\0');
  text.resize(std::fread(text.data(), 1, most_bytes, file));
  std::fclose(file);
  return text;
}

}  // namespace devsel::detail::platform
