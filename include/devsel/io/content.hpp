#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <devsel/core/byte_size.hpp>
#include <devsel/io/declared_size.hpp>
#include <devsel/io/gzip.hpp>
#include <devsel/io/input_file.hpp>
#include <devsel/io/recognition.hpp>

// Reading a file from start to end, whether or not it is compressed.

namespace devsel::detail::io {

/// GzipReader's counterpart for a file that is not compressed.
class PlainReader {
 public:
  explicit PlainReader(const InputFile& file) : file_{file} {}

  /// Returns how much of `out` it filled. Less than all means the end.
  std::size_t read(std::span<std::byte> out) {
    const std::size_t count = std::min(out.size(), file_.size() - offset_);
    file_.read(offset_, out.first(count));
    offset_ += count;
    return count;
  }

  /// How many bytes are left, at the very most.
  std::size_t most_left() const { return file_.size() - offset_; }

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
      "unpack it with gunzip, or build with -DDEVSEL_WITH_ZLIB and -lz");
#endif
}

/// The next `count` bytes, or as many of them as there are. `count` is allocated, so keep it small.
template <class Reader>
std::string read_text(Reader& reader, std::size_t count) {
  std::string text(count, '\0');
  text.resize(reader.read(std::as_writable_bytes(std::span{text})));
  return text;
}

/// The size of every chunk but the last. No element straddles two.
inline constexpr std::size_t chunk_size = mib;

/// All that is left, which must be the `declared` number of bytes. Only decompressing can tell, so
/// memory is taken a chunk at a time, as the data really arrives.
template <class Reader>
std::vector<std::string> read_rest(Reader& reader, const InputFile& file, std::size_t declared) {
  if (declared > reader.most_left()) {
    file.reject(
        "the file is truncated: its header declares {} bytes of data, but it holds at most {}",
        declared, reader.most_left());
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
