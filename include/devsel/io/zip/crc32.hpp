#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#ifdef DEVSEL_WITH_ZLIB
#include <zlib.h>
#endif

namespace devsel::detail::io::zip {

/// For builds without zlib. It takes eight bytes at a step, with a table for each.
inline std::uint32_t portable_crc32(std::uint32_t crc, std::span<const std::byte> bytes) {
  constexpr std::size_t step = 8;
  static const struct Tables {
    std::uint32_t of[step][256];  ///< The remainder of a byte that is followed by so many zeros.

    Tables() {
      for (std::uint32_t byte = 0; byte < 256; ++byte) {
        std::uint32_t value = byte;
        for (auto& table : of) {
          for (int bit = 0; bit < 8; ++bit) value = (value >> 1) ^ ((value & 1) * 0xEDB88320);
          table[byte] = value;
        }
      }
    }
  } tables;

  crc = ~crc;
  for (; bytes.size() >= step; bytes = bytes.subspan(step)) {
    const std::uint64_t before = crc;
    crc = 0;
    for (std::size_t i = 0; i < step; ++i) {
      crc ^=
          tables.of[step - 1 - i][(static_cast<unsigned>(bytes[i]) ^ (before >> (8 * i))) & 0xFF];
    }
  }
  for (const std::byte byte : bytes) {
    crc = (crc >> 8) ^ tables.of[0][(static_cast<unsigned>(byte) ^ crc) & 0xFF];
  }
  return ~crc;
}

/// The checksum of some data, from that of the data before `bytes`. That of no data is zero.
inline std::uint32_t extend_crc32(std::uint32_t crc, std::span<const std::byte> bytes) {
#ifdef DEVSEL_WITH_ZLIB
  if (bytes.empty()) return crc;  // zlib starts again when it is given a null pointer.
  return static_cast<std::uint32_t>(
      crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
#else
  return portable_crc32(crc, bytes);
#endif
}

}  // namespace devsel::detail::io::zip
