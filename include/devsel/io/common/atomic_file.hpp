#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include <devsel/core/error.hpp>
#include <devsel/core/format.hpp>
#include <devsel/io/common/descriptor.hpp>

namespace devsel::detail::io {

/// Writes a temporary file that atomically replaces `path` on commit. Without a commit, `path` is
/// unchanged.
class AtomicFile {
 public:
  /// `op` is the name of the public function, for error messages.
  AtomicFile(const char* op, const std::filesystem::path& path) : op_{op}, name_{path.string()} {
    // Resolve symbolic links, because a rename would replace the link instead of its target.
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(path, error);
    if (!error) target_ = std::filesystem::weakly_canonical(absolute, error);
    if (error) cannot_write(error.message());

    struct stat old{};
    if (::stat(target_.c_str(), &old) == 0) {
      if (S_ISDIR(old.st_mode)) cannot_write("it is a folder");
      if (!S_ISREG(old.st_mode)) cannot_write("it is not a regular file");
      old_permissions_ = old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    }
    create_temporary();
  }

  ~AtomicFile() {
    if (!is_committed_) ::unlink(temporary_.c_str());
  }

  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
      const ssize_t count =
          retry_on_eintr([&] { return ::write(descriptor_.number(), bytes.data(), bytes.size()); });
      require(count >= 0);
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
  }

  void commit() {
    // Not checked, as some file systems have no permissions to set.
    if (old_permissions_) ::fchmod(descriptor_.number(), *old_permissions_);

    // Without this, a power cut could leave the renamed file with data missing.
    require(retry_on_eintr([&] { return ::fsync(descriptor_.number()); }) == 0);
    require(descriptor_.close());
    require(std::rename(temporary_.c_str(), target_.c_str()) == 0);
    is_committed_ = true;

    // Errors are ignored here too: after a power cut, the old or the new file is complete.
    const Descriptor folder{::open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC)};
    if (folder.is_open()) ::fsync(folder.number());
  }

 private:
  /// The temporary file is in the target's folder, since a rename is atomic only within one file
  /// system.
  void create_temporary() {
    constexpr mode_t left_to_umask = 0666;
    for (int attempt = 0; !descriptor_.is_open(); ++attempt) {
      temporary_ = target_.parent_path() / fmt::format(".devsel-{}-{}.tmp", ::getpid(), attempt);
      descriptor_ = Descriptor{::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                      old_permissions_.value_or(left_to_umask))};
      require(descriptor_.is_open() || errno == EEXIST);
    }
  }

  void require(bool succeeded) const {
    if (!succeeded) cannot_write(last_system_error());
  }

  [[noreturn]] void cannot_write(std::string_view cause) const {
    fail<Error>("{}: cannot write \"{}\": {}", op_, name_, cause);
  }

  const char* op_;
  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::optional<mode_t> old_permissions_;
  Descriptor descriptor_;
  bool is_committed_ = false;
};

}  // namespace devsel::detail::io
