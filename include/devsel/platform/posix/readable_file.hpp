#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <span>

#include <devsel/platform/file_failure.hpp>
#include <devsel/platform/posix/descriptor.hpp>

namespace devsel::detail::platform {

class ReadableFile {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  explicit ReadableFile(const std::filesystem::path& path)
      : descriptor_{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)} {
    struct stat status{};
    require(descriptor_.is_open() && ::fstat(descriptor_.number(), &status) == 0);
    if (S_ISDIR(status.st_mode)) throw FileFailure{"it is a folder"};
    if (!S_ISREG(status.st_mode)) throw FileFailure{"it is not a regular file"};
    size_ = static_cast<std::size_t>(status.st_size);
  }

  std::size_t size() const { return size_; }

  std::size_t read(std::size_t offset, std::span<std::byte> out) const {
    const ssize_t count = retry_on_eintr([&] {
      return ::pread(descriptor_.number(), out.data(), out.size(), static_cast<off_t>(offset));
    });
    require(count >= 0);
    return static_cast<std::size_t>(count);
  }

 private:
  Descriptor descriptor_;
  std::size_t size_ = 0;
};

}  // namespace devsel::detail::platform
