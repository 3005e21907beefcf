#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <utility>

#include <devsel/platform/file_failure.hpp>
#include <devsel/platform/windows/api.hpp>
#include <devsel/platform/windows/file_handle.hpp>

namespace devsel::detail::platform {

class ReadableFile {
 public:
  explicit ReadableFile(const std::filesystem::path& path) {
    OpenedFile opened{path, win32::generic_read};
    if (!opened.handle) fail_to_open(path, opened.error);
    file_ = std::move(opened.handle);
    if (win32::file_type(file_.get()) != win32::file_type_disk) {
      throw FileFailure{"it is not a regular file"};
    }
    require(win32::file_size(file_.get(), &size_));
  }

  std::size_t size() const { return size_; }

  std::size_t read(std::size_t offset, std::span<std::byte> out) const {
    win32::Position position{.offset = offset};
    win32::Dword count = 0;
    require(
        win32::read_file(file_.get(), out.data(), one_transfer(out.size()), &count, &position) ||
        win32::last_error() == win32::error_end_of_file);
    return count;
  }

 private:
  FileHandle file_;
  std::uint64_t size_ = 0;
};

}  // namespace devsel::detail::platform
