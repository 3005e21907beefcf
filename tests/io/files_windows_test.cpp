#include <chrono>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include <devsel/io/common/atomic_file.hpp>
#include <devsel/platform/windows/file_handle.hpp>

#include "io/files.hpp"
#include "support/windows.hpp"

namespace devsel::test::files_windows_test {

namespace fs = std::filesystem;
using detail::platform::FileHandle;

/// By default, as a program that lets others only read the file.
FileHandle hold(const fs::path& path, DWORD sharing = FILE_SHARE_READ) {
  HANDLE file =
      CreateFileW(path.c_str(), GENERIC_READ, sharing, nullptr, OPEN_EXISTING, 0, nullptr);
  REQUIRE(file != INVALID_HANDLE_VALUE);
  return FileHandle{file};
}

TEST_CASE("a save that is not finished leaves the old file whole, and nothing else", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.holding("the old file");
  {
    detail::io::AtomicFile file{"save", path};
    file.write(std::vector<std::byte>(1000));
    CHECK(contents_of(path) == "the old file");
    CHECK(folder.file_count() == 2);
  }
  CHECK(contents_of(path) == "the old file");
  CHECK(folder.file_count() == 1);
}

TEST_CASE("a save waits for a program that has the file open for a moment", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.holding("the old file");
  std::thread scanner{[held = hold(path)]() mutable {
    std::this_thread::sleep_for(std::chrono::milliseconds{100});
    held.reset();
  }};
  CHECK_NOTHROW(io::save_npy(path, make({5})));
  scanner.join();
  check_values(io::load_npy<float>(path), {5});
  CHECK(folder.file_count() == 1);
}

TEST_CASE("a save over a file that stays open loses neither the old nor the new", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.holding("the old file");
  {
    const FileHandle locked = hold(path, 0);
    CHECK_ERROR(Error, "another program has it open", io::load_npy<float>(path));
  }

  const FileHandle held = hold(path);
  const std::string message = message_of<Error>([&] { io::save_npy(path, make({5})); });
  check_contains(message, "another program has it open; the new contents are in");
  CHECK(contents_of(path) == "the old file");

  const std::string quoted = message.substr(message.rfind(" \"") + 2);
  check_values(io::load_npy<float>(detail::path_from_utf8(quoted.substr(0, quoted.size() - 1))),
               {5});
}

TEST_CASE("a save over a read-only file is refused", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.holding("the old file");
  REQUIRE(SetFileAttributesW(path.c_str(), FILE_ATTRIBUTE_READONLY));
  CHECK_ERROR(Error, "denied", io::save_npy(path, make({5})));
  CHECK(contents_of(path) == "the old file");
  CHECK(folder.file_count() == 1);
  SetFileAttributesW(path.c_str(), FILE_ATTRIBUTE_NORMAL);
}

std::string access_list_of(const fs::path& path) {
  std::vector<char> descriptor(4096);
  DWORD bytes = 0;
  char* text = nullptr;
  REQUIRE(
      GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, descriptor.data(), 4096, &bytes));
  REQUIRE(ConvertSecurityDescriptorToStringSecurityDescriptorA(
      descriptor.data(), SDDL_REVISION_1, DACL_SECURITY_INFORMATION, &text, nullptr));
  const std::string list = text;
  LocalFree(text);
  return list.substr(list.find('('));
}

TEST_CASE("a save keeps the old file's access control list", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.holding("the old file");
  const std::string usual = access_list_of(path);

  PSECURITY_DESCRIPTOR for_users = nullptr;
  REQUIRE(ConvertStringSecurityDescriptorToSecurityDescriptorA("D:P(A;;FA;;;AU)", SDDL_REVISION_1,
                                                               &for_users, nullptr));
  REQUIRE(SetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, for_users));
  LocalFree(for_users);
  const std::string chosen = access_list_of(path);
  REQUIRE(chosen != usual);

  io::save_npy(path, make({5}));
  CHECK(access_list_of(path) == chosen);
}

TEST_CASE("a long path gets the prefix that lifts its limit", "[io]") {
  using detail::platform::unlimited;
  const std::wstring name(250, L'a');
  CHECK(unlimited(L"C:/x/../y/" + name) == LR"(\\?\C:\y\)" + name);
  CHECK(unlimited(L"//server/share/" + name) == LR"(\\?\UNC\server\share\)" + name);
  CHECK(detail::platform::full_path(LR"(\\server\share\a)") == LR"(\\server\share\a)");
  CHECK(unlimited(L"short") == L"short");

  const TemporaryFolder folder;
  const fs::path path = folder.path() / name;
  for (const float value : {1.0F, 2.0F}) io::save_npy(path, make({value}));
  check_values(io::load_npy<float>(path), {2});
  CHECK(DeleteFileW(unlimited(path).c_str()));
}

TEST_CASE("a device is written directly, and is not read", "[io]") {
  CHECK_NOTHROW(io::save_npy("NUL", make({5})));
  CHECK_ERROR(Error, "not a regular file", io::load_npy<float>("NUL"));
}

TEST_CASE("a shard may not leave its folder by a backslash or a drive", "[io]") {
  const TemporaryFolder folder;
  for (const char* name : {R"(..\\outside)", R"(\\outside)", "C:outside", R"(C:\\outside)"}) {
    const fs::path index = folder.holding(fmt::format(R"({{"weight_map": {{"x": "{}"}}}})", name));
    CHECK_ERROR(FormatError, "is outside its folder", io::load_safetensors(index));
  }
}

}  // namespace devsel::test::files_windows_test
