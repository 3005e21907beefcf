#pragma once

#include <cstddef>
#include <string>

namespace devsel::detail {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

constexpr std::size_t round_up_bytes(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// "512 B" or "1.50 MiB", whatever the locale.
inline std::string readable_bytes(std::size_t bytes) {
  if (bytes < kib) return std::to_string(bytes) + " B";

  constexpr const char* units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= mib; bytes /= kib) ++unit;

  const std::size_t hundredths = ((bytes * 100) + (kib / 2)) / kib;
  const std::string decimals = std::to_string(100 + (hundredths % 100)).substr(1);
  return std::to_string(hundredths / 100) + "." + decimals + " " + units[unit];
}

}  // namespace devsel::detail
