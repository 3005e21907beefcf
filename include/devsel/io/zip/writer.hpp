#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include <devsel/io/common/atomic_file.hpp>
#include <devsel/io/common/little_endian.hpp>
#include <devsel/io/zip/crc32.hpp>
#include <devsel/io/zip/records.hpp>

namespace devsel::detail::io {

/// Writes stored entries, with zip64 where a number needs it. It never seeks, so a pipe will do,
/// and the same entries always give the same bytes.
class ZipWriter {
 public:
  static constexpr std::size_t max_name_size = zip::all_ones_16;

  explicit ZipWriter(AtomicFile& file) : file_{file} {}

  /// Adds an entry whose data is `parts`, end to end. The name must be UTF-8.
  void add(std::string_view name, std::initializer_list<std::span<const std::byte>> parts) {
    ZipEntry entry{.name = std::string{name}, .header_start = position_};
    for (const auto part : parts) {
      entry.size += part.size();
      entry.crc = zip::extend_crc32(entry.crc, part);
    }

    write(local_header(entry));
    for (const auto part : parts) write(part);
    directory_ += directory_record(entry);
    ++count_;
  }

  /// Writes the directory. The caller then commits the file.
  void finish() {
    const std::size_t start = position_;
    const std::size_t size = directory_.size();
    write(directory_);

    if (count_ >= zip::all_ones_16 || position_ >= zip::all_ones_32) {
      const std::size_t end = position_;
      write(record(zip::zip64_end_record, {{zip::zip64_end_record.size - 12, 8},  // What follows.
                                           {version, 2},
                                           {version, 2},
                                           {0, 8},  // Disk numbers.
                                           {count_, 8},
                                           {count_, 8},
                                           {size, 8},
                                           {start, 8}}));
      write(record(zip::zip64_locator, {{0, 4}, {end, 8}, {1, 4}}));  // On disk 0, of 1.
    }
    write(
        record(zip::end_record, {{0, 4}, {count_, 2}, {count_, 2}, {size, 4}, {start, 4}, {0, 2}}));
  }

 private:
  static constexpr std::uint64_t version = 45;     // 4.5, which introduced zip64.
  static constexpr std::uint64_t earliest = 0x21;  // 1 January 1980.

  struct Field {
    std::uint64_t value;
    int width;
  };

  /// A value that is too large for its field becomes all ones.
  static std::string encode(std::initializer_list<Field> fields) {
    std::string bytes;
    for (const auto [value, width] : fields) {
      append_little_endian(bytes, std::min(value, ~std::uint64_t{0} >> (64 - (8 * width))), width);
    }
    return bytes;
  }

  static std::string record(zip::Record kind, std::initializer_list<Field> fields) {
    return std::string{kind.signature} + encode(fields);
  }

  /// Holds those of `numbers` that do not fit in 32 bits. Empty if all do.
  static std::string zip64_field(std::initializer_list<std::size_t> numbers) {
    std::string body;
    for (const std::size_t number : numbers) {
      if (number >= zip::all_ones_32) append_little_endian(body, number, 8);
    }
    return body.empty() ? body : encode({{zip::zip64_field_id, 2}, {body.size(), 2}}) + body;
  }

  /// What a local header and a directory record have in common.
  static std::string description(const ZipEntry& entry, const std::string& extra) {
    return encode({{version, 2},
                   {zip::flag_utf8, 2},
                   {zip::method_stored, 2},
                   {0, 2},  // Midnight.
                   {earliest, 2},
                   {entry.crc, 4},
                   {entry.size, 4},
                   {entry.size, 4},
                   {entry.name.size(), 2},
                   {extra.size(), 2}});
  }

  static std::string local_header(const ZipEntry& entry) {
    const std::string extra = zip64_field({entry.size, entry.size});
    return record(zip::local_header, {}) + description(entry, extra) + entry.name + extra;
  }

  static std::string directory_record(const ZipEntry& entry) {
    const std::string extra = zip64_field({entry.size, entry.size, entry.header_start});
    // The zeros are a comment's length, a disk number, and two kinds of attributes.
    return record(zip::directory_record, {{version, 2}}) + description(entry, extra) +
           encode({{0, 2}, {0, 2}, {0, 2}, {0, 4}, {entry.header_start, 4}}) + entry.name + extra;
  }

  void write(const std::string& bytes) { write(std::as_bytes(std::span{bytes})); }

  void write(std::span<const std::byte> bytes) {
    file_.write(bytes);
    position_ += bytes.size();
  }

  AtomicFile& file_;
  std::string directory_;
  std::size_t count_ = 0;
  std::size_t position_ = 0;
};

}  // namespace devsel::detail::io
