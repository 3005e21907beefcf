#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <devsel/core/byte_size.hpp>
#include <devsel/io/common/inflater.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/zip/crc32.hpp>
#include <devsel/io/zip/directory.hpp>
#include <devsel/io/zip/records.hpp>
#include <devsel/io/zip/source.hpp>

namespace devsel::detail::io::zip {

/// Reads one entry from start to end, and verifies its checksum on reaching the last byte.
class EntryReader {
 public:
  EntryReader(const Source& archive, const ZipEntry& entry)
      : data_{archive.part(entry.data_start, entry.stored_size)}, entry_{entry} {}

  std::size_t bytes_left() const { return entry_.size - position_; }

  /// Fills `out`.
  void read(std::span<std::byte> out) {
    if (out.size() > bytes_left()) reject(" ends too soon");

    while (!out.empty()) {
      const auto piece = out.first(std::min(out.size(), piece_size));
      if (entry_.is_deflated) {
        inflate(piece);
      } else {
        data_.read(position_, piece);
      }
      if (has_checksum()) crc_ = extend_crc32(crc_, piece);
      position_ += piece.size();
      out = out.subspan(piece.size());
    }
    if (bytes_left() == 0 && crc_ != entry_.crc) reject(" fails its checksum");
  }

  /// The next `count` bytes, or all that are left. Memory is taken only as the data arrives.
  std::string text(std::size_t count) {
    count = std::min(count, bytes_left());
    std::string bytes;
    if (!entry_.is_deflated) bytes.reserve(count);
    while (bytes.size() < count) {
      const std::size_t done = bytes.size();
      bytes.resize(std::min(count, done + piece_size));
      read(std::as_writable_bytes(std::span{bytes}).subspan(done));
    }
    return bytes;
  }

 private:
  /// Small enough that a piece is still in the cache when its checksum is taken.
  static constexpr std::size_t piece_size = 256 * kib;

  /// PyTorch writes zero after torch.serialization.set_crc32_options(False).
  bool has_checksum() const { return entry_.crc != 0; }

  [[noreturn]] void reject(const char* symptom) const {
    reject_as_corrupt(data_.file(), excerpt(entry_.name) + symptom);
  }

  Source data_;
  const ZipEntry& entry_;
  std::size_t position_ = 0;
  std::uint32_t crc_ = 0;

#ifdef DEVSEL_WITH_ZLIB
  void inflate(std::span<std::byte> out) {
    const bool is_last = out.size() == bytes_left();
    if (inflater_ == nullptr) {
      inflater_ = std::make_unique<Inflater>(data_.file(), Inflater::Framing::none,
                                             "compressed entry " + excerpt(entry_.name));
    }
    while (!out.empty()) {
      if (inflater_->has_ended()) reject(" is shorter than it declares");
      if (inflater_->needs_input()) refill();
      out = out.subspan(inflater_->inflate_into(out));
    }

    std::byte extra[1];
    while (is_last && !inflater_->has_ended()) {
      if (inflater_->needs_input()) refill();
      if (inflater_->inflate_into(extra) > 0) reject(" is longer than it declares");
    }
  }

  void refill() {
    input_.resize(std::min(piece_size, data_.size() - consumed_));
    data_.read(consumed_, input_);
    consumed_ += input_.size();
    inflater_->feed(input_);
  }

  std::unique_ptr<Inflater> inflater_;
  std::vector<std::byte> input_;
  std::size_t consumed_ = 0;
#else
  [[noreturn]] void inflate(std::span<std::byte> /*out*/) const {
    data_.file().reject(
        "{} is compressed, and this program was built without zlib; build with -DDEVSEL_WITH_ZLIB "
        "and -lz, or unpack the archive and pack it again with `zip -0 -r`",
        excerpt(entry_.name));
  }
#endif
};

}  // namespace devsel::detail::io::zip
