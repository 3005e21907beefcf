#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include <devsel/core/error.hpp>
#include <devsel/core/format.hpp>
#include <devsel/io/common/descriptor.hpp>

namespace devsel::detail::io {

/// A regular file, open for reading. The sizes that a header declares are checked against its size.
class InputFile {
 public:
  /// `op` is the name of the public function, for error messages.
  InputFile(const char* op, const std::filesystem::path& path)
      : op_{op},
        path_{path.string()},
        // Without O_NONBLOCK, opening a named pipe would wait for a writer.
        descriptor_{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)} {
    struct stat status{};
    if (!descriptor_.is_open() || ::fstat(descriptor_.number(), &status) != 0) {
      cannot_read(last_system_error());
    }
    if (S_ISDIR(status.st_mode)) cannot_read("it is a folder");
    if (!S_ISREG(status.st_mode)) cannot_read("it is not a regular file");
    size_ = static_cast<std::size_t>(status.st_size);
  }

  const char* op() const { return op_; }
  std::size_t size() const { return size_; }

  /// Fills `out` from `offset`.
  void read(std::size_t offset, std::span<std::byte> out) const {
    while (!out.empty()) {
      const ssize_t count = retry_on_eintr([&] {
        return ::pread(descriptor_.number(), out.data(), out.size(), static_cast<off_t>(offset));
      });
      if (count < 0) cannot_read(last_system_error());
      if (count == 0) reject("the file is truncated: it ends after {} bytes", offset);

      offset += static_cast<std::size_t>(count);
      out = out.subspan(static_cast<std::size_t>(count));
    }
  }

  /// The `count` bytes from `offset`, or as many of them as the file has.
  std::string text(std::size_t offset, std::size_t count) const {
    std::string bytes(std::min(count, size_ - std::min(offset, size_)), '\0');
    read(offset, std::as_writable_bytes(std::span{bytes}));
    return bytes;
  }

  /// Throws a FormatError that names the file and the cause.
  template <class... Args>
  [[noreturn]] DEVSEL_COLD void reject(fmt::format_string<const Args&...> cause,
                                       const Args&... arguments) const {
    fail<FormatError>("{}: \"{}\": {}", op_, path_, fmt::format(cause, arguments...));
  }

 private:
  [[noreturn]] void cannot_read(std::string_view cause) const {
    fail<Error>("{}: cannot read \"{}\": {}", op_, path_, cause);
  }

  const char* op_;
  std::string path_;
  Descriptor descriptor_;
  std::size_t size_ = 0;
};

}  // namespace devsel::detail::io
