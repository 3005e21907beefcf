#include <fcntl.h>
#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <csignal>
#include <filesystem>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <devsel/platform/posix/descriptor.hpp>

#include "io/files.hpp"
#include "support/process.hpp"

namespace devsel::test::atomic_save_posix_test {

namespace fs = std::filesystem;

/// Makes writes past `bytes` fail, as on a full disk, and calls `handler` when one does.
class FileSizeLimit {
 public:
  FileSizeLimit(rlim_t bytes, void (*handler)(int)) : handler_{std::signal(SIGXFSZ, handler)} {
    getrlimit(RLIMIT_FSIZE, &outer_);
    const rlimit lowered{bytes, outer_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
  }

  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &outer_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit outer_{};
};

using Save = void (*)(const fs::path&, const AnyTensor&);

constexpr Save savers[] = {io::save_npy, [](const fs::path& path, const AnyTensor& x) {
                             io::save_safetensors(path, {{"x", x}});
                           }};

TEST_CASE("a save that fails leaves the old file whole, and nothing else", "[io]") {
  for (const Save save : savers) {
    const TemporaryFolder folder;
    const fs::path path = folder.holding("the old file");
    const auto x = counting({1000});

    const std::string message = message_of<Error>([&] {
      const FileSizeLimit limit{1000, SIG_IGN};
      save(path, x);
    });
    check_contains(message, "cannot write \"" + path.string());
    CHECK(contents_of(path) == "the old file");
    CHECK(folder.file_count() == 1);
  }
}

TEST_CASE("a kill in the middle of a save leaves the old file whole", "[io]") {
  for (const Save save : savers) {
    const TemporaryFolder folder;
    const fs::path path = folder.holding("the old file");
    const auto x = counting({1000}).cpu();

    CHECK_FALSE(holds_in_child([&] {
      const FileSizeLimit limit{1000, [](int /*signal*/) { std::raise(SIGKILL); }};
      save(path, x);
      return true;
    }));
    CHECK(contents_of(path) == "the old file");

    // What is left over shows that the child died part of the way through.
    fs::remove(path);
    REQUIRE(folder.file_count() == 1);
    CHECK(fs::directory_iterator { folder.path() } -> file_size() == 1000);
  }
}

TEST_CASE("a save keeps the old file's permissions, and goes through a link", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.holding("the old file");
  const fs::perms permissions = fs::perms::owner_all | fs::perms::group_write;
  fs::permissions(path, permissions);
  fs::create_symlink(path.filename(), folder / "latest");

  io::save_safetensors(folder / "latest", {{"x", make({5})}});
  check_values(io::load_safetensors(path).at("x"), {5});
  CHECK(fs::is_symlink(folder / "latest"));
  CHECK(fs::status(path).permissions() == permissions);
  CHECK(folder.file_count() == 2);
}

constexpr uid_t nobody = 65534;

bool is_root() { return geteuid() == 0; }

struct stat status_of(const fs::path& path) {
  struct stat status{};
  REQUIRE(stat(path.c_str(), &status) == 0);
  return status;
}

/// Whether a user who is not root, but may write to the folder, is refused with this cause.
bool user_is_refused(Save save, const fs::path& path, std::string_view cause) {
  fs::permissions(path.parent_path(), fs::perms::all);
  const auto x = counting({3}).cpu();
  return holds_in_child([&] {
    if (is_root() && (setgroups(0, nullptr) != 0 || setgid(nobody) != 0 || setuid(nobody) != 0)) {
      return false;
    }
    save(path.parent_path() / "allowed", x);
    fs::remove(path.parent_path() / "allowed");
    try {
      save(path, x);
    } catch (const Error& error) {
      return contains(error.what(), cause);
    }
    return false;
  });
}

TEST_CASE("a save over a read-only file is refused", "[io]") {
  for (const Save save : savers) {
    const TemporaryFolder folder;
    const fs::path path = folder.holding("the old file");
    if (is_root()) REQUIRE(chown(path.c_str(), nobody, nobody) == 0);
    fs::permissions(path, fs::perms::owner_read);

    CHECK(user_is_refused(save, path, "Permission denied"));
    CHECK(contents_of(path) == "the old file");
    CHECK(folder.file_count() == 1);
  }
}

TEST_CASE("a save never changes a file's owner or group", "[io]") {
  for (const Save save : savers) {
    const TemporaryFolder folder;
    const fs::path path = folder.holding("the old file");

    // Only root can give a file away. Anyone else can give it to another of their groups.
    std::vector<gid_t> groups(static_cast<std::size_t>(getgroups(0, nullptr)));
    REQUIRE(getgroups(static_cast<int>(groups.size()), groups.data()) >= 0);
    std::erase(groups, getegid());
    groups.push_back(getegid());
    const uid_t owner = is_root() ? 1234 : geteuid();
    const gid_t group = is_root() ? 5678 : groups.front();
    REQUIRE(chown(path.c_str(), owner, group) == 0);
    REQUIRE(chmod(path.c_str(), 0666) == 0);

    // First as a user who cannot set that owner, and then as one who can.
    REQUIRE(chmod(path.parent_path().c_str(), 0777) == 0);
    CHECK(holds_in_child([&] {
      if (is_root() && setuid(nobody) != 0) return false;
      save(path, arange(2, "cpu"));
      return contents_of(path) != "the old file";
    }));
    const std::string users_contents = contents_of(path);
    save(path, counting({3}));
    CHECK(contents_of(path) != users_contents);
    CHECK(status_of(path).st_uid == owner);
    CHECK(status_of(path).st_gid == group);
    CHECK(folder.file_count() == 1);
  }
}

#ifdef __linux__
TEST_CASE("a save keeps the old file's access control list", "[io]") {
  const auto entry = [](unsigned tag, unsigned rights, unsigned id) {
    return little_endian(tag, 2) + little_endian(rights, 2) + little_endian(id, 4);
  };
  // As after `setfacl -m u:nobody:r` on a file of mode 600.
  const std::string list = little_endian(2, 4) + entry(1, 6, ~0U) + entry(2, 4, nobody) +
                           entry(4, 0, ~0U) + entry(16, 4, ~0U) + entry(32, 0, ~0U);
  const char* name = "system.posix_acl_access";
  const TemporaryFolder folder;
  const fs::path path = folder.holding("the old file");
  const bool is_supported = setxattr(path.c_str(), name, list.data(), list.size(), 0) == 0;

  io::save_safetensors(path, {});
  std::string kept(list.size(), '\0');
  getxattr(path.c_str(), name, kept.data(), kept.size());
  CHECK((kept == list) == is_supported);
}
#endif

TEST_CASE("a save through a chain of dangling links makes their target", "[io]") {
  for (const Save save : savers) {
    const TemporaryFolder folder;
    fs::create_directory(folder / "runs");
    fs::create_symlink("runs/latest", folder / "model");
    fs::create_symlink("../runs/7", folder / "runs/latest");

    save(folder / "model", counting({3}));
    save(folder / "plain", counting({3}));
    CHECK(fs::is_symlink(folder / "model"));
    CHECK(fs::is_symlink(folder / "runs/latest"));
    CHECK(contents_of(folder / "runs/7") == contents_of(folder / "plain"));

    fs::create_symlink("loop", folder / "loop");
    CHECK_ERROR(Error, "symbolic links", save(folder / "loop", counting({3})));
  }
}

TEST_CASE("a save writes into a pipe, and does not replace it", "[io]") {
  const TemporaryFolder folder;
  const fs::path pipe = folder / "pipe";
  const auto x = counting({100'000});  // More than a pipe holds.
  io::save_npy(folder / "plain", x);
  const std::string expected = contents_of(folder / "plain");

  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const detail::platform::Descriptor early_reader{open(pipe.c_str(), O_RDONLY | O_NONBLOCK)};
  detail::platform::Descriptor last_writer{open(pipe.c_str(), O_WRONLY)};
  std::string received;
  std::thread reader{[&] { received = contents_of(pipe); }};
  CHECK_NOTHROW(io::save_npy(pipe, x));
  last_writer.close();
  reader.join();

  const bool is_same = received == expected;
  CHECK(is_same);
  CHECK(fs::is_fifo(pipe));
}

TEST_CASE("a path that is not a regular file is an error, not a wait", "[io]") {
  const TemporaryFolder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);

  CHECK_ERROR(Error, "not a regular file", io::load_safetensors(folder / "pipe"));
  CHECK_ERROR(Error, "not a regular file", io::save_safetensors(folder / "pipe", {}));
}

}  // namespace devsel::test::atomic_save_posix_test
