#pragma once

#include <sys/stat.h>
#include <unistd.h>
#include <cstddef>
#include <string>
#include <utility>

#ifdef __linux__
#include <sys/xattr.h>
#endif

// Gives a new file the owner and the permissions of the one that it replaces.

namespace devsel::detail::platform {

/// These include the access control list. Errors are ignored, as some file systems have none.
inline void copy_extended_attributes([[maybe_unused]] int from, [[maybe_unused]] int to) {
#ifdef __linux__
  ::fremovexattr(to, "system.posix_acl_access");  // A new file inherits one from its folder.

  constexpr std::size_t kernel_limit = 65'536;
  std::string names(kernel_limit, '\0');
  std::string value(kernel_limit, '\0');
  const ssize_t length = ::flistxattr(from, names.data(), names.size());
  for (std::size_t at = 0; std::cmp_less(at, length); at = names.find('\0', at) + 1) {
    const ssize_t size = ::fgetxattr(from, &names[at], value.data(), value.size());
    if (size >= 0) ::fsetxattr(to, &names[at], value.data(), static_cast<std::size_t>(size), 0);
  }
#endif
}

/// Takes two file descriptors. Returns false if this process may not set the owner or the group.
inline bool copy_ownership(int from, int to) {
  struct stat old{};
  struct stat fresh{};
  if (::fstat(from, &old) != 0 || ::fstat(to, &fresh) != 0) return false;

  const bool is_same = old.st_uid == fresh.st_uid && old.st_gid == fresh.st_gid;
  if (!is_same && ::fchown(to, old.st_uid, old.st_gid) != 0) return false;

  copy_extended_attributes(from, to);
  // Not checked, as some file systems have no permissions to set.
  ::fchmod(to, old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  return true;
}

}  // namespace devsel::detail::platform
