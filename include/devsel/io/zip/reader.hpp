#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/recognition.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/zip/directory.hpp>
#include <devsel/io/zip/entry_reader.hpp>
#include <devsel/io/zip/records.hpp>
#include <devsel/io/zip/source.hpp>

namespace devsel::detail::io {

/// Reads the zip archives that PyTorch and NumPy write. The file must outlive it. Entries do not
/// overlap, and none declares more than its data can hold, so their sizes are safe to allocate.
class ZipReader {
 public:
  explicit ZipReader(const InputFile& file) : ZipReader{whole_file(file)} {}

  /// An archive inside another. It is read in place, or into memory if it is compressed.
  ZipReader(const ZipReader& outer, const ZipEntry& nested) : ZipReader{outer.source_of(nested)} {}

  const InputFile& file() const { return source_.file(); }

  /// In the archive's order. Folders are left out.
  const std::vector<ZipEntry>& entries() const { return entries_; }

  /// Null if no entry has that full name.
  const ZipEntry* find(std::string_view name) const {
    const auto place = positions_.find(name);
    return place == positions_.end() ? nullptr : &entries_[place->second];
  }

  /// For reading an entry in pieces.
  zip::EntryReader open(const ZipEntry& entry) const { return {source_, entry}; }

  /// Reads and verifies a whole entry, which must be of the size of `out`.
  void read(const ZipEntry& entry, std::span<std::byte> out) const {
    if (entry.size != out.size()) {
      file().reject("{} has {} bytes, and should have {}", excerpt(entry.name), entry.size,
                    out.size());
    }
    open(entry).read(out);
  }

  /// A whole entry, which is refused if it has more than `limit` bytes.
  std::string text(const ZipEntry& entry, std::size_t limit) const {
    if (entry.size > limit) {
      file().reject("{} has {} bytes, and the limit is {}", excerpt(entry.name), entry.size, limit);
    }
    return open(entry).text(entry.size);
  }

 private:
  explicit ZipReader(zip::Source source)
      : source_{std::move(source)}, entries_{zip::read_directory(source_)} {
    for (const ZipEntry& entry : entries_) {
      if (positions_.try_emplace(entry.name, positions_.size()).second) continue;
      file().reject("the zip archive has two entries named {}", excerpt(entry.name));
    }
  }

  static zip::Source whole_file(const InputFile& file) {
    const std::string head = file.text(0, head_size);
    if (!zip::is_archive(head)) {
      reject_wrong_format("a zip archive", file, head, "it lacks the signature of one");
    }
    return zip::Source{file};
  }

  zip::Source source_of(const ZipEntry& entry) const {
    if (entry.is_deflated) return {file(), open(entry).text(entry.size)};
    return source_.part(entry.data_start, entry.size);
  }

  zip::Source source_;
  std::vector<ZipEntry> entries_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

}  // namespace devsel::detail::io
