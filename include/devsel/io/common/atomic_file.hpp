#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <devsel/core/error.hpp>
#include <devsel/core/format.hpp>
#include <devsel/io/common/descriptor.hpp>
#include <devsel/io/common/ownership.hpp>

namespace devsel::detail::io {

/// Writes a temporary file that atomically replaces `path` on commit. Without a commit, `path` is
/// unchanged. The outcome is that of a plain write, except that other hard links keep the old
/// contents. A device or a pipe cannot be replaced, and is written directly.
class AtomicFile {
 public:
  /// `op` is the name of the public function, for error messages.
  AtomicFile(const char* op, const std::filesystem::path& path) : op_{op}, name_{path.string()} {
    Descriptor old = open_existing(path);
    target_ = follow_links(path);
    if (!old.is_open()) {
      create_temporary(0666);  // The umask decides.
      return;
    }

    struct stat status{};
    require(::fstat(old.number(), &status) == 0);
    // A path in /dev/fd can lead to a regular file that is in no folder.
    const bool is_nameless = status.st_nlink == 0 && ::access(target_.c_str(), F_OK) != 0;
    if (is_nameless && S_ISREG(status.st_mode)) require(::ftruncate(old.number(), 0) == 0);
    if (is_nameless || !S_ISREG(status.st_mode)) {
      require(::fcntl(old.number(), F_SETFL, 0) == 0);  // Writes now wait for a slow reader.
      descriptor_ = std::move(old);
      return;
    }

    create_temporary(0600);
    can_rename_ = copy_ownership(old.number(), descriptor_.number());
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
    if (temporary_.path.empty()) return require(descriptor_.close());

    // Without this, a power cut could leave the renamed file with data missing.
    require(retry_on_eintr([&] { return ::fsync(descriptor_.number()); }) == 0);
    require(descriptor_.close());
    if (!can_rename_) return copy_over_target();

    require(std::rename(temporary_.path.c_str(), target_.c_str()) == 0);
    temporary_.path.clear();

    // Errors are ignored here too: after a power cut, the old or the new file is complete.
    const Descriptor folder{::open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC)};
    if (folder.is_open()) ::fsync(folder.number());
  }

 private:
  /// A member, so that the file is also removed when the constructor throws.
  struct Temporary {
    std::filesystem::path path;

    ~Temporary() {
      if (!path.empty()) ::unlink(path.c_str());
    }
  };

  /// Has the system decide whether the path may be written, which a rename would not ask.
  Descriptor open_existing(const std::filesystem::path& path) const {
    // Without O_NONBLOCK, opening a named pipe would wait for a reader.
    Descriptor old{::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
    if (old.is_open()) return old;

    if (errno == EISDIR) cannot_write("it is a folder");
    if (errno == ENXIO) cannot_write("it is not a regular file, and nothing is reading from it");
    require(errno == ENOENT);
    return old;
  }

  /// A rename would replace a symbolic link instead of its target, which need not exist yet.
  std::filesystem::path follow_links(const std::filesystem::path& path) const {
    namespace fs = std::filesystem;
    constexpr int most_links = 40;

    std::error_code error;
    fs::path target = fs::absolute(path, error);
    if (error) cannot_write(error.message());
    for (int links = 0; links <= most_links; ++links) {
      const fs::path next = fs::read_symlink(target, error);
      if (error) return target;
      target = target.parent_path() / next;
    }
    cannot_write("it leads through too many symbolic links");
  }

  /// The temporary file is in the target's folder, since a rename is atomic only within one file
  /// system.
  void create_temporary(mode_t mode) {
    const std::filesystem::path folder = target_.parent_path();
    for (int attempt = 0; !descriptor_.is_open(); ++attempt) {
      std::filesystem::path path = folder / fmt::format(".devsel-{}-{}.tmp", ::getpid(), attempt);
      descriptor_ = Descriptor{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)};
      if (descriptor_.is_open()) {
        temporary_.path = std::move(path);
      } else if (errno != EEXIST) {
        const std::string cause = last_system_error();
        cannot_write(fmt::format("no file can be made in \"{}\": {}", folder.string(), cause));
      }
    }
  }

  /// For a file whose owner this user cannot give to a new one.
  void copy_over_target() {
    std::ofstream target{target_, std::ios::binary};
    if (target << std::ifstream{temporary_.path, std::ios::binary}.rdbuf() << std::flush) return;

    const std::string cause = last_system_error();
    cannot_write(fmt::format("{}; the new contents are in \"{}\"", cause,
                             std::exchange(temporary_.path, {}).string()));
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
  Temporary temporary_;
  Descriptor descriptor_;
  bool can_rename_ = true;
};

}  // namespace devsel::detail::io
