#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include <devsel/core/error.hpp>
#include <devsel/core/format.hpp>
#include <devsel/platform/file.hpp>
#include <devsel/platform/utf8_path.hpp>

namespace devsel::detail::io {

/// A regular file, open for reading. The sizes that a header declares are checked against its size.
class InputFile {
  template <class Step>
  auto explained(Step step) const {
    try {
      return step();
    } catch (const platform::FileFailure& failure) {
      fail<Error>("{}: cannot read \"{}\": {}", op_, path_, failure.what());
    }
  }

 public:
  /// `op` is the name of the public function, for error messages.
  InputFile(const char* op, const std::filesystem::path& path)
      : op_{op},
        path_{to_utf8(path)},
        file_{explained([&] { return platform::ReadableFile{path}; })} {}

  const char* op() const { return op_; }
  std::size_t size() const { return file_.size(); }

  /// Fills `out` from `offset`.
  void read(std::size_t offset, std::span<std::byte> out) const {
    while (!out.empty()) {
      const std::size_t count = explained([&] { return file_.read(offset, out); });
      if (count == 0) reject("the file is truncated: it ends after {} bytes", offset);

      offset += count;
      out = out.subspan(count);
    }
  }

  /// The `count` bytes from `offset`, or as many of them as the file has.
  std::string text(std::size_t offset, std::size_t count) const {
    std::string bytes(std::min(count, size() - std::min(offset, size())), '\0');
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
  const char* op_;
  std::string path_;
  platform::ReadableFile file_;
};

}  // namespace devsel::detail::io
