#pragma once

#ifdef DEVSEL_WITH_ZLIB

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <devsel/core/byte_size.hpp>
#include <devsel/io/common/inflater.hpp>
#include <devsel/io/common/input_file.hpp>

namespace devsel::detail::io {

/// Decompresses a gzip file piece by piece.
class GzipReader {
 public:
  explicit GzipReader(const InputFile& file)
      : file_{file}, input_(64 * kib), inflater_{file, Inflater::Framing::gzip, "gzip stream"} {}

  /// Returns the number of bytes read. Fewer than `out` holds means that the file has ended and its
  /// checksum is verified.
  std::size_t read(std::span<std::byte> out) {
    std::size_t filled = 0;
    while (filled < out.size()) {
      if (inflater_.needs_input()) refill();
      if (inflater_.has_ended()) {
        // Tools such as bgzip write one file as several gzip streams, end to end.
        if (inflater_.needs_input()) break;
        inflater_.restart();
      }
      filled += inflater_.inflate_into(out.subspan(filled));
    }
    return filled;
  }

  /// An upper bound on the number of bytes left.
  std::size_t max_bytes_left() const { return file_.size() * max_inflation; }

 private:
  void refill() {
    const auto piece = std::span{input_}.first(std::min(input_.size(), file_.size() - offset_));
    file_.read(offset_, piece);
    offset_ += piece.size();
    inflater_.feed(piece);
  }

  const InputFile& file_;
  std::vector<std::byte> input_;
  std::size_t offset_ = 0;
  Inflater inflater_;
};

}  // namespace devsel::detail::io

#endif
