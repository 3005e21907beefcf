#pragma once

#include <sys/utsname.h>

#include <string>
#include <string_view>

#include <devsel/backend/cpu/threads/system_file.hpp>

namespace devsel::detail::cpu {

/// The first model name in the text of /proc/cpuinfo; empty when there is none.
constexpr std::string_view find_model_name(std::string_view cpuinfo) {
  while (!cpuinfo.empty()) {
    std::string_view line = take_until('\n', cpuinfo);
    if (trim(take_until(':', line)) == "model name") return trim(line);
  }
  return {};
}

/// The CPU's name. Where the system gives none, as on most ARM machines, its architecture.
inline std::string model_name() {
  const std::string cpuinfo = read_system_file("/proc/cpuinfo");
  const std::string_view name = find_model_name(cpuinfo);
  if (!name.empty()) return std::string{name};

  utsname system{};
  return uname(&system) == 0 ? system.machine : "unknown";
}

}  // namespace devsel::detail::cpu
