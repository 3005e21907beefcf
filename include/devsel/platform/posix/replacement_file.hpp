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
#include <system_error>
#include <utility>

#include <devsel/core/format.hpp>
#include <devsel/platform/file_failure.hpp>
#include <devsel/platform/links.hpp>
#include <devsel/platform/posix/descriptor.hpp>
#include <devsel/platform/posix/ownership.hpp>

namespace devsel::detail::platform {

class ReplacementFile {
 public:
  explicit ReplacementFile(const std::filesystem::path& path) {
    Descriptor old = open_existing(path);
    std::error_code error;
    target_ = follow_links(absolute(path, error));
    if (error) throw FileFailure{error.message()};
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

  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;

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
  static Descriptor open_existing(const std::filesystem::path& path) {
    // Without O_NONBLOCK, opening a named pipe would wait for a reader.
    Descriptor old{::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
    if (old.is_open()) return old;

    if (errno == EISDIR) throw FileFailure{"it is a folder"};
    if (errno == ENXIO)
      throw FileFailure{"it is not a regular file, and nothing is reading from it"};
    require(errno == ENOENT);
    return old;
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
        throw FileFailure{fmt::format("no file can be made in \"{}\": {}", folder.string(), cause)};
      }
    }
  }

  /// For a file whose owner this user cannot give to a new one.
  void copy_over_target() {
    std::ofstream target{target_, std::ios::binary};
    if (target << std::ifstream{temporary_.path, std::ios::binary}.rdbuf() << std::flush) return;

    const std::string cause = last_system_error();
    throw FileFailure{fmt::format("{}; the new contents are in \"{}\"", cause,
                                  std::exchange(temporary_.path, {}).string())};
  }

  std::filesystem::path target_;
  Temporary temporary_;
  Descriptor descriptor_;
  bool can_rename_ = true;
};

}  // namespace devsel::detail::platform
