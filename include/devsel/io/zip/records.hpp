#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// A zip archive is each entry's data after a local header, then a directory with a record for each
// entry, and then an end record that locates the directory. A number that is too large for its
// field is stored as all ones, and given again in a "zip64" field or record.

namespace devsel::detail::io {

/// A file in an archive.
struct ZipEntry {
  std::string name;
  std::size_t size = 0;         ///< Once it is inflated.
  std::size_t stored_size = 0;  ///< In the archive.
  std::size_t header_start = 0;
  std::size_t data_start = 0;
  std::uint32_t crc = 0;
  bool is_deflated = false;
};

namespace zip {

/// The signature and the size of a record, without the names and comments that follow it.
struct Record {
  std::string_view signature;
  std::size_t size;
};

inline constexpr Record local_header{"PK\x03\x04", 30};
inline constexpr Record directory_record{"PK\x01\x02", 46};
inline constexpr Record end_record{"PK\x05\x06", 22};
inline constexpr Record zip64_end_record{"PK\x06\x06", 56};
inline constexpr Record zip64_locator{"PK\x06\x07", 20};

inline constexpr std::uint64_t zip64_field_id = 1;
inline constexpr std::uint64_t all_ones_16 = 0xFFFF;
inline constexpr std::uint64_t all_ones_32 = 0xFFFF'FFFF;

inline constexpr std::uint64_t method_stored = 0;
inline constexpr std::uint64_t method_deflated = 8;

inline constexpr std::uint64_t flag_encrypted = 1;
inline constexpr std::uint64_t flag_utf8 = 1 << 11;

/// Enough for about a million entries.
inline constexpr std::size_t max_directory_size = 100'000'000;

/// An archive with no entries starts with its end record.
constexpr bool is_archive(std::string_view head) {
  return head.starts_with(local_header.signature) || head.starts_with(end_record.signature);
}

}  // namespace zip
}  // namespace devsel::detail::io
