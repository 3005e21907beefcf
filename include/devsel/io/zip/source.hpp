#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include <devsel/io/common/input_file.hpp>

namespace devsel::detail::io::zip {

/// The bytes of an archive: a whole file or, for an archive inside another, part of a file or a
/// copy that has been inflated.
class Source {
 public:
  explicit Source(const InputFile& file) : file_{&file}, size_{file.size()} {}

  Source(const InputFile& file, std::string bytes)
      : file_{&file},
        memory_{std::make_shared<std::string>(std::move(bytes))},
        size_{memory_->size()} {}

  const InputFile& file() const { return *file_; }
  std::size_t size() const { return size_; }

  Source part(std::size_t offset, std::size_t count) const {
    check_range(offset, count);
    Source result = *this;
    result.start_ += offset;
    result.size_ = count;
    return result;
  }

  void read(std::size_t offset, std::span<std::byte> out) const {
    check_range(offset, out.size());
    if (memory_ == nullptr) return file_->read(start_ + offset, out);
    memory_->copy(reinterpret_cast<char*>(out.data()), out.size(), start_ + offset);
  }

  /// Exactly `count` bytes.
  std::string text(std::size_t offset, std::size_t count) const {
    check_range(offset, count);
    std::string bytes(count, '\0');
    read(offset, std::as_writable_bytes(std::span{bytes}));
    return bytes;
  }

 private:
  void check_range(std::size_t offset, std::size_t count) const {
    if (offset <= size_ && count <= size_ - offset) return;
    file_->reject("the zip archive is corrupt: it has {} bytes, and refers to {} from byte {}",
                  size_, count, offset);
  }

  const InputFile* file_;
  std::shared_ptr<std::string> memory_;
  std::size_t start_ = 0;
  std::size_t size_;
};

}  // namespace devsel::detail::io::zip
