#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#ifdef DEVSEL_WITH_ZLIB
#include <zlib.h>

#include <devsel/platform/cpuid.hpp>
#endif

// Each function extends `crc`, the checksum of the data so far, by more bytes. That of none is 0.

namespace devsel::detail::io::zip {

/// Takes eight bytes at a step, with a table for each.
inline std::uint32_t crc32_by_tables(std::uint32_t crc, std::span<const std::byte> bytes) {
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
      const std::uint64_t byte = static_cast<std::uint64_t>(bytes[i]) ^ (before >> (8 * i));
      crc ^= tables.of[step - 1 - i][byte & 0xFF];
    }
  }
  for (const std::byte byte : bytes) {
    crc = (crc >> 8) ^ tables.of[0][(static_cast<unsigned>(byte) ^ crc) & 0xFF];
  }
  return ~crc;
}

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)

inline constexpr std::size_t fold_size = 64;

/// Carry-less multiplication moves a block's remainder onto the next block, which leaves one block
/// with the checksum of them all. With zlib's checksum, loading would take half as long again.
/// There must be at least `fold_size` bytes.
__attribute__((target("pclmul"))) inline std::uint32_t crc32_by_folding(
    std::uint32_t crc, std::span<const std::byte> bytes) {
  using Lane = long long __attribute__((vector_size(16)));
  // x^(512 + 32) and x^(512 - 32) modulo the polynomial, each reflected in 33 bits.
  const Lane factors = {0x1'5444'2BD4, 0x1'C6E4'1596};

  Lane block[fold_size / sizeof(Lane)];
  std::memcpy(block, bytes.data(), fold_size);
  block[0] ^= Lane{~crc, 0};

  std::size_t done = fold_size;
  while (bytes.size() - done >= fold_size) {
    for (Lane& lane : block) {
      Lane next;
      std::memcpy(&next, &bytes[done], sizeof(Lane));
      lane = next ^ __builtin_ia32_pclmulqdq128(lane, factors, 0x00) ^
             __builtin_ia32_pclmulqdq128(lane, factors, 0x11);
      done += sizeof(Lane);
    }
  }

  // The block already includes `crc`, so the tables start from a remainder of zero.
  crc = crc32_by_tables(~0U, {reinterpret_cast<const std::byte*>(block), fold_size});
  return crc32_by_tables(crc, bytes.subspan(done));
}

#endif

/// By the fastest method that this CPU and this build have.
inline std::uint32_t extend_crc32(std::uint32_t crc, std::span<const std::byte> bytes) {
  if (bytes.empty()) return crc;

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
  if (bytes.size() >= fold_size && platform::cpu_features().pclmul) {
    return crc32_by_folding(crc, bytes);
  }
#endif
#ifdef DEVSEL_WITH_ZLIB
  return static_cast<std::uint32_t>(
      crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
#else
  return crc32_by_tables(crc, bytes);
#endif
}

}  // namespace devsel::detail::io::zip
