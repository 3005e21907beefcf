#pragma once

// What NVIDIA's libraries are called on each system, and where they are kept.

#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include <devsel/platform/library.hpp>
#include <devsel/platform/utf8_path.hpp>

namespace devsel::detail::gpu {

using Folders = std::vector<std::filesystem::path>;

/// The entries of a folder; empty if it cannot be read.
inline std::filesystem::directory_iterator entries_of(const std::filesystem::path& folder) {
  std::error_code unreadable;
  return {folder, unreadable};
}

#ifdef _WIN32

inline constexpr const char* nvml_file = "nvml.dll";

inline std::string library_file(const std::string& name, int major_version) {
  return name + "64_" + std::to_string(major_version) + ".dll";
}

/// CUDA 13 has its libraries one folder further down than CUDA 12.
inline void add_library_folders(const std::filesystem::path& prefix, Folders& folders) {
  const std::filesystem::path conda = prefix / "Library" / "bin";
  folders.insert(folders.end(), {conda, conda / "x64"});
  for (const auto& wheel : entries_of(prefix / "Lib" / "site-packages" / "nvidia")) {
    folders.insert(folders.end(), {wheel.path() / "bin", wheel.path() / "bin" / "x86_64"});
  }
}

#else

inline constexpr const char* nvml_file = "libnvidia-ml.so.1";

inline std::string library_file(const std::string& name, int major_version) {
  return "lib" + name + ".so." + std::to_string(major_version);
}

inline void add_library_folders(const std::filesystem::path& prefix, Folders& folders) {
  folders.push_back(prefix / "lib");
  for (const auto& python : entries_of(prefix / "lib")) {
    if (!to_utf8(python.path().filename()).starts_with("python")) continue;
    for (const auto& wheel : entries_of(python.path() / "site-packages" / "nvidia")) {
      folders.push_back(wheel.path() / "lib");
    }
  }
}

#endif

/// Where the active virtual environment and conda environment keep NVIDIA's libraries. The loader
/// searches none of these folders by itself.
inline Folders environment_library_folders() {
  Folders folders;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::filesystem::path prefix = platform::path_in_environment(variable);
    if (!prefix.empty()) add_library_folders(prefix, folders);
  }
  return folders;
}

}  // namespace devsel::detail::gpu
