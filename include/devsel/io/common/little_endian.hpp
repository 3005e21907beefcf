#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace devsel::detail::io {

/// The unsigned number that up to eight bytes hold.
constexpr std::uint64_t from_little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  }
  return value;
}

/// The two's complement number in the lowest one to eight bytes of `bits`.
constexpr std::int64_t sign_extended(std::uint64_t bits, std::size_t width) {
  const std::size_t unused = 64 - (8 * width);
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

inline void append_little_endian(std::string& bytes, std::uint64_t value, int width) {
  for (int i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
}

}  // namespace devsel::detail::io
