#pragma once

#include <fmt/format.h>
#include <unistd.h>
#include <filesystem>

namespace peers {

/// A temporary folder, for the files that a case shares with its peer.
struct Folder {
  Folder() { std::filesystem::create_directory(path); }
  ~Folder() { std::filesystem::remove_all(path); }

  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("devsel-peers-{}", getpid());
};

}  // namespace peers
