#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <devsel/core/byte_size.hpp>
#include <devsel/io/common/declared_size.hpp>
#include <devsel/io/common/gzip.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/recognition.hpp>

// Reading a file from start to end, whether or not it is compressed.

namespace devsel::detail::io {

/// GzipReader's counterpart for a file that is not compressed.
class PlainReader {
 public:
  explicit PlainReader(const InputFile& file) : file_{file} {}

  /// Returns the number of bytes read. Fewer than `out` holds means the end of the file.
  std::size_t read(std::span<std::byte> out) {
    const std::size_t count = std::min(out.size(), file_.size() - offset_);
    file_.read(offset_, out.first(count));
    offset_ += count;
    return count;
  }

  /// An upper bound on the number of bytes left.
  std::size_t max_bytes_left() const { return file_.size() - offset_; }

 private:
  const InputFile& file_;
  std::size_t offset_ = 0;
};

/// Returns `parse(reader)`, with the reader that suits the file's first bytes.
template <class Parse>
auto with_content(const InputFile& file, Parse parse) {
  if (file.text(0, gzip_magic.size()) != gzip_magic) {
    PlainReader reader{file};
    return parse(reader);
  }
#ifdef DEVSEL_WITH_ZLIB
  GzipReader reader{file};
  return parse(reader);
#else
  file.reject(
      "it is compressed, and this program was built without zlib; "
      "unpack it with `gunzip < path > new_path`, or build with -DDEVSEL_WITH_ZLIB and -lz");
#endif
}

/// Reads up to `count` bytes. It allocates `count` bytes first, so keep that small.
template <class Reader>
std::string read_text(Reader& reader, std::size_t count) {
  std::string text(count, '\0');
  text.resize(reader.read(std::as_writable_bytes(std::span{text})));
  return text;
}

/// The size of every chunk but the last. No element is split between two chunks.
inline constexpr std::size_t chunk_size = mib;

/// Reads the remaining data, which must be `declared` bytes long. The real size is known only after
/// decompression, so memory is allocated one chunk at a time, as the data arrives.
template <class Reader>
std::vector<std::string> read_rest(Reader& reader, const InputFile& file, std::size_t declared) {
  if (declared > reader.max_bytes_left()) {
    file.reject(
        "the file is truncated: its header declares {} bytes of data, but it holds at most {}",
        declared, reader.max_bytes_left());
  }

  std::vector<std::string> chunks;
  for (std::size_t total = 0; total < declared;) {
    const std::size_t wanted = std::min(chunk_size, declared - total);
    total += chunks.emplace_back(read_text(reader, wanted)).size();
    if (chunks.back().size() < wanted) reject_as_truncated(file, total, declared);
  }
  if (!read_text(reader, 1).empty()) {
    file.reject("it holds more than the {} bytes of data that its header declares", declared);
  }
  return chunks;
}

}  // namespace devsel::detail::io
