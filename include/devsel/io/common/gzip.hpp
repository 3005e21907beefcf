#pragma once

#ifdef DEVSEL_WITH_ZLIB

#include <zlib.h>
#include <algorithm>
#include <climits>
#include <cstddef>
#include <span>
#include <vector>

#include <devsel/core/byte_size.hpp>
#include <devsel/io/common/input_file.hpp>

namespace devsel::detail::io {

/// Decompresses a gzip file piece by piece.
class GzipReader {
 public:
  explicit GzipReader(const InputFile& file) : file_{file}, input_(64 * kib) {
    constexpr int gzip_framing = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_framing) != Z_OK) {
      throw OutOfMemory("zlib could not allocate its state");
    }
  }

  ~GzipReader() { inflateEnd(&stream_); }
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;

  /// Returns the number of bytes read. Fewer than `out` holds means that the file has ended and its
  /// checksum is verified.
  std::size_t read(std::span<std::byte> out) {
    std::size_t filled = 0;
    while (filled < out.size()) {
      if (stream_.avail_in == 0) refill();
      if (is_between_members_) {
        // Tools such as bgzip write one file as several gzip streams, end to end.
        if (stream_.avail_in == 0) break;
        inflateReset(&stream_);
      }
      filled += inflate_into(out.subspan(filled));
    }
    return filled;
  }

  /// An upper bound on the bytes left: DEFLATE needs at least two bits for a run of 258 bytes.
  std::size_t max_bytes_left() const { return file_.size() * 4 * 258; }

 private:
  void refill() {
    const std::size_t count = std::min(input_.size(), file_.size() - offset_);
    file_.read(offset_, std::span{input_}.first(count));
    offset_ += count;
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in = static_cast<uInt>(count);
  }

  std::size_t inflate_into(std::span<std::byte> out) {
    const auto room = static_cast<uInt>(std::min<std::size_t>(out.size(), UINT_MAX));
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = room;

    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR) throw OutOfMemory("zlib could not allocate its window");
    if (result == Z_BUF_ERROR) file_.reject("the file is truncated: its gzip stream has no end");
    if (result != Z_OK && result != Z_STREAM_END) {
      file_.reject("the gzip stream is corrupt: {}",
                   stream_.msg != nullptr ? stream_.msg : zError(result));
    }
    is_between_members_ = result == Z_STREAM_END;
    return room - stream_.avail_out;
  }

  const InputFile& file_;
  std::vector<std::byte> input_;
  std::size_t offset_ = 0;
  z_stream stream_{};
  bool is_between_members_ = false;
};

}  // namespace devsel::detail::io

#endif
