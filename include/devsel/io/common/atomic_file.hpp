#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

#include <devsel/core/error.hpp>
#include <devsel/core/format.hpp>
#include <devsel/platform/file.hpp>
#include <devsel/platform/utf8_path.hpp>

namespace devsel::detail::io {

/// Writes a temporary file that atomically replaces `path` on commit. Without a commit, `path` is
/// unchanged. The outcome is that of a plain write, except that other hard links keep the old
/// contents. A device or a pipe cannot be replaced, and is written directly.
class AtomicFile {
  template <class Step>
  auto explained(Step step) const {
    try {
      return step();
    } catch (const platform::FileFailure& failure) {
      fail<Error>("{}: cannot write \"{}\": {}", op_, name_, failure.what());
    }
  }

 public:
  /// `op` is the name of the public function, for error messages.
  AtomicFile(const char* op, const std::filesystem::path& path)
      : op_{op},
        name_{to_utf8(path)},
        file_{explained([&] { return platform::ReplacementFile{path}; })} {}

  void write(std::span<const std::byte> bytes) {
    explained([&] { file_.write(bytes); });
  }

  void commit() {
    explained([&] { file_.commit(); });
  }

 private:
  const char* op_;
  std::string name_;
  platform::ReplacementFile file_;
};

}  // namespace devsel::detail::io
