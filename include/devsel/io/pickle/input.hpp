#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/core/byte_size.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/little_endian.hpp>

namespace devsel::detail::io::pickle {

inline constexpr std::size_t max_size = 256 * mib;

/// The bytes of one pickle, or of several that lie end to end.
class Input {
 public:
  /// Reads from the start of the file. Only a pickle's last opcode tells its length, so the bytes
  /// are fetched as they are needed.
  explicit Input(const InputFile& file) : file_{file}, size_{file.size()} {}

  /// Takes bytes that have been read from the file.
  Input(const InputFile& file, std::string bytes)
      : file_{file}, bytes_{std::move(bytes)}, size_{bytes_.size()} {}

  const InputFile& file() const { return file_; }
  std::size_t position() const { return position_; }

  /// The result is valid until the next call.
  std::string_view take(std::size_t count) {
    if (count > bytes_.size() - position_) fetch(count);
    position_ += count;
    return std::string_view{bytes_}.substr(position_ - count, count);
  }

  std::uint64_t take_number(std::size_t width) { return from_little_endian(take(width)); }

  /// Bytes that follow their count, which takes `width` bytes.
  std::string_view take_counted(std::size_t width) { return take(take_number(width)); }

  /// A line without its end.
  std::string take_line() {
    std::string line;
    for (char next = take(1)[0]; next != '\n'; next = take(1)[0]) line += next;
    return line;
  }

  [[noreturn]] void malformed(std::string_view symptom) const {
    file_.reject("its pickle is malformed before byte {}: {}", position_, symptom);
  }

 private:
  void fetch(std::size_t count) {
    if (count > size_ - position_) {
      file_.reject("the file is truncated: its pickle has no end after {} bytes", size_);
    }
    if (position_ + count > max_size) {
      file_.reject("its pickle has more than {} bytes, which is the limit", max_size);
    }
    const std::size_t wanted = std::min(position_ + count + (64 * kib), max_size);
    bytes_ += file_.text(bytes_.size(), wanted - bytes_.size());
  }

  const InputFile& file_;
  std::string bytes_;
  std::size_t size_;
  std::size_t position_ = 0;
};

}  // namespace devsel::detail::io::pickle
