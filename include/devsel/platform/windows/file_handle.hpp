#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include <devsel/platform/file_failure.hpp>
#include <devsel/platform/windows/api.hpp>
#include <devsel/platform/windows/error.hpp>

namespace devsel::detail::platform {

struct CloseFile {
  void operator()(win32::Handle file) const { win32::close_handle(file); }
};

using FileHandle = std::unique_ptr<void, CloseFile>;

/// MinGW's std::filesystem::absolute would take a server's name for a folder.
inline std::wstring full_path(const std::filesystem::path& path) {
  std::wstring full(win32::full_path(path.c_str(), 0, nullptr, nullptr), L'\0');
  full.resize(
      win32::full_path(path.c_str(), static_cast<win32::Dword>(full.size()), full.data(), nullptr));
  return full;
}

/// A path of about 260 letters or more must be absolute, and have a prefix.
inline std::wstring unlimited(const std::filesystem::path& path) {
  const std::wstring full = full_path(path);
  if (full.size() < 248 || full.starts_with(LR"(\\?\)")) return path;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

/// As on POSIX, others may still read, write and replace the file.
struct OpenedFile {
  OpenedFile(const std::filesystem::path& path, win32::Dword access,
             win32::Dword disposition = win32::open_existing, win32::Dword attributes = 0,
             win32::SecurityAttributes* security = nullptr) {
    const std::wstring name = unlimited(path);
    win32::Handle file = win32::create_file(name.c_str(), access, win32::share_all, security,
                                            disposition, attributes, nullptr);
    if (reinterpret_cast<std::intptr_t>(file) == -1) {
      error = win32::last_error();
    } else {
      handle.reset(file);
    }
  }

  FileHandle handle;
  win32::Dword error = 0;
};

/// Windows says that access to a folder is denied.
[[noreturn]] inline void fail_to_open(const std::filesystem::path& path, win32::Dword error) {
  std::error_code absent;
  throw FileFailure{is_directory(path, absent) ? "it is a folder" : describe(error)};
}

inline void require(win32::Bool succeeded) {
  if (!succeeded) throw FileFailure{describe(win32::last_error())};
}

/// How many of the bytes to read or write in one call. A network drive refuses much more.
inline win32::Dword one_transfer(std::size_t bytes) {
  return static_cast<win32::Dword>(std::min<std::size_t>(bytes, 16 << 20));
}

}  // namespace devsel::detail::platform
