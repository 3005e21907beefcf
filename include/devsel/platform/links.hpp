#pragma once

#include <filesystem>
#include <system_error>

#include <devsel/platform/file_failure.hpp>

namespace devsel::detail::platform {

/// A rename would replace a symbolic link instead of its target, which need not exist yet.
inline std::filesystem::path follow_links(std::filesystem::path target) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links <= most_links; ++links) {
    const std::filesystem::path next = read_symlink(target, error);
    if (error) return target;
    target = target.parent_path() / next;
  }
  throw FileFailure{"it leads through too many symbolic links"};
}

}  // namespace devsel::detail::platform
