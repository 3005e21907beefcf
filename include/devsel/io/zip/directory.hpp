#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/io/common/inflater.hpp>
#include <devsel/io/common/little_endian.hpp>
#include <devsel/io/common/scanner.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/zip/records.hpp>
#include <devsel/io/zip/source.hpp>

// Lists an archive's entries. Sizes and checksums come from the directory alone, since a writer
// that cannot seek leaves them out of the local headers.

namespace devsel::detail::io::zip {

/// The number at a position in a record.
constexpr std::uint64_t field(std::string_view record, std::size_t offset, std::size_t width) {
  return from_little_endian(record.substr(offset, width));
}

[[noreturn]] inline void reject_as_corrupt(const InputFile& file, std::string_view symptom) {
  file.reject("the zip archive is truncated or corrupt: {}; copy or download it again", symptom);
}

struct Directory {
  std::size_t count;
  std::size_t size;
  std::size_t start;
  std::size_t end;  ///< Where the record that gave these starts.
};

inline Directory read_end_record(const Source& source) {
  // A comment may follow the record, so it has no fixed position.
  const std::size_t tail_size = std::min<std::size_t>(source.size(), end_record.size + all_ones_16);
  const std::size_t tail_start = source.size() - tail_size;
  const std::string tail = source.text(tail_start, tail_size);
  const std::size_t at = tail_size < end_record.size
                             ? std::string::npos
                             : tail.rfind(end_record.signature, tail_size - end_record.size);
  if (at == std::string::npos) reject_as_corrupt(source.file(), "its end is missing");

  return {field(tail, at + 10, 2), field(tail, at + 12, 4), field(tail, at + 16, 4),
          tail_start + at};
}

inline Directory locate_directory(const Source& source) {
  const Directory narrow = read_end_record(source);
  if (narrow.end < zip64_locator.size) return narrow;

  const std::string locator = source.text(narrow.end - zip64_locator.size, zip64_locator.size);
  if (!locator.starts_with(zip64_locator.signature)) return narrow;

  const std::size_t end = field(locator, 8, 8);
  const std::string record = source.text(end, zip64_end_record.size);
  if (!record.starts_with(zip64_end_record.signature)) {
    reject_as_corrupt(source.file(), "its zip64 end record is missing");
  }
  return {field(record, 32, 8), field(record, 40, 8), field(record, 48, 8), end};
}

/// Replaces each number that did not fit its field with the one among a record's extra fields.
inline void apply_zip64_field(ZipEntry& entry, std::string_view extras, const InputFile& file) {
  std::string_view numbers;
  for (Scanner rest{extras}; rest.rest().size() >= 4;) {
    const std::string_view head = rest.take_bytes(4);
    const std::string_view body = rest.take_bytes(field(head, 2, 2));
    if (field(head, 0, 2) == zip64_field_id) numbers = body;
  }

  for (std::size_t* number : {&entry.size, &entry.stored_size, &entry.header_start}) {
    if (*number != all_ones_32) continue;
    if (numbers.size() < 8) reject_as_corrupt(file, excerpt(entry.name) + " lacks its zip64 sizes");
    *number = field(numbers, 0, 8);
    numbers.remove_prefix(8);
  }
}

inline ZipEntry read_directory_record(Scanner& directory, const InputFile& file) {
  const auto take = [&](std::size_t count) {
    if (count > directory.rest().size()) reject_as_corrupt(file, "its directory ends too soon");
    return directory.take_bytes(count);
  };

  const std::string_view record = take(directory_record.size);
  if (!record.starts_with(directory_record.signature)) {
    reject_as_corrupt(file, "a record of its directory has no signature");
  }

  const std::uint64_t method = field(record, 10, 2);
  ZipEntry entry{.name = std::string{take(field(record, 28, 2))},
                 .size = field(record, 24, 4),
                 .stored_size = field(record, 20, 4),
                 .header_start = field(record, 42, 4),
                 .crc = static_cast<std::uint32_t>(field(record, 16, 4)),
                 .is_deflated = method == method_deflated};
  apply_zip64_field(entry, take(field(record, 30, 2)), file);
  take(field(record, 32, 2));  // A comment.

  const bool is_encrypted = (field(record, 8, 2) & flag_encrypted) != 0;
  if (is_encrypted || (method != method_stored && method != method_deflated)) {
    file.reject("{} is {}; unpack the archive, and pack it again with `zip -0 -r`",
                excerpt(entry.name),
                is_encrypted ? "encrypted" : "compressed by a method other than DEFLATE");
  }
  return entry;
}

/// Finds an entry's data in `contents`, which is all that precedes the directory.
inline void locate_data(ZipEntry& entry, const Source& contents) {
  const auto require = [&](bool holds, const char* otherwise) {
    if (!holds) reject_as_corrupt(contents.file(), excerpt(entry.name) + otherwise);
  };

  const std::string header =
      contents.text(entry.header_start, local_header.size + entry.name.size());
  require(header.starts_with(local_header.signature) && field(header, 26, 2) == entry.name.size() &&
              header.ends_with(entry.name),
          " is not where the directory says");

  entry.data_start = entry.header_start + header.size() + field(header, 28, 2);
  require(entry.data_start <= contents.size() &&
              entry.stored_size <= contents.size() - entry.data_start,
          " runs past the end of the data");
  require(entry.is_deflated ? entry.size / max_inflation <= entry.stored_size
                            : entry.size == entry.stored_size,
          " declares a size that its data cannot have");
}

/// Entries that shared data could together be far larger than the archive.
inline void refuse_overlaps(const std::vector<ZipEntry>& entries, const InputFile& file) {
  std::vector<const ZipEntry*> in_order;
  in_order.reserve(entries.size());
  for (const ZipEntry& entry : entries) in_order.push_back(&entry);
  std::sort(in_order.begin(), in_order.end(),
            [](const ZipEntry* a, const ZipEntry* b) { return a->header_start < b->header_start; });

  std::size_t covered = 0;
  for (const ZipEntry* entry : in_order) {
    if (entry->header_start < covered) {
      reject_as_corrupt(file, excerpt(entry->name) + " overlaps another entry");
    }
    covered = entry->data_start + entry->stored_size;
  }
}

/// The files in the directory's order, without folders, and with every size checked.
inline std::vector<ZipEntry> read_directory(const Source& source) {
  const InputFile& file = source.file();
  const Directory directory = locate_directory(source);
  // This also catches a file that is cut off just after an archive that it holds.
  if (directory.start > directory.end || directory.size != directory.end - directory.start) {
    reject_as_corrupt(file, "its directory is not where its end record says");
  }
  if (directory.size > max_directory_size) {
    file.reject("its zip directory has {} bytes, and the limit is {}", directory.size,
                max_directory_size);
  }

  const std::string text = source.text(directory.start, directory.size);
  const Source contents = source.part(0, directory.start);
  Scanner records{text};
  std::vector<ZipEntry> entries;
  for (std::size_t i = 0; i < directory.count; ++i) {
    locate_data(entries.emplace_back(read_directory_record(records, file)), contents);
    if (entries.back().name.ends_with('/')) entries.pop_back();
  }
  if (!records.rest().empty()) reject_as_corrupt(file, "it has more entries than it declares");

  refuse_overlaps(entries, file);
  return entries;
}

}  // namespace devsel::detail::io::zip
