#pragma once

#include <dlfcn.h>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

namespace devsel::detail::gpu {

/// The entries of a folder; empty if it cannot be read.
inline std::filesystem::directory_iterator entries_of(const std::filesystem::path& folder) {
  std::error_code unreadable;
  return {folder, unreadable};
}

/// Where the active virtual environment and conda environment keep NVIDIA's libraries. The loader
/// searches none of these folders by itself.
inline std::vector<std::filesystem::path> environment_library_folders() {
  std::vector<std::filesystem::path> folders;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    // Like the loader, a setuid program must not let its caller choose its libraries.
    const char* prefix = secure_getenv(variable);
    if (prefix == nullptr || *prefix == '\0') continue;

    const std::filesystem::path lib = std::filesystem::path{prefix} / "lib";
    folders.push_back(lib);
    for (const auto& python : entries_of(lib)) {
      if (!python.path().filename().string().starts_with("python")) continue;
      for (const auto& wheel : entries_of(python.path() / "site-packages" / "nvidia")) {
        folders.push_back(wheel.path() / "lib");
      }
    }
  }
  return folders;
}

/// A library that is loaded at run time and never unloaded, so that a program can start without it.
/// It is looked for on the loader's path, and then in the active Python environment.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) {
    if (open(name)) return;

    for (const std::filesystem::path& folder : environment_library_folders()) {
      std::error_code absent;
      if (std::filesystem::exists(folder / name, absent) && open(folder / name)) return;
    }
  }

  template <class Function>
  void bind(Function& function, const char* symbol) {
    if (!failure_.empty()) return;

    void* address = dlsym(handle_, symbol);
    function = reinterpret_cast<Function>(address);
    if (address == nullptr) failure_ = dlerror();

    Dl_info found{};
    if (address != nullptr && dladdr(address, &found) != 0) path_ = found.dli_fname;
  }

  void refuse(const std::string& reason) {
    if (failure_.empty()) failure_ = reason;
  }

  /// Why it, or a function that was asked for, could not be loaded; empty if all is well.
  const std::string& failure() const { return failure_; }

  /// The file that its functions came from.
  const std::string& path() const { return path_; }

 private:
  bool open(const std::string& file) {
    handle_ = dlopen(file.c_str(), RTLD_LAZY);
    failure_ = handle_ == nullptr ? dlerror() : "";
    return handle_ != nullptr;
  }

  void* handle_ = nullptr;
  std::string failure_;
  std::string path_;
};

}  // namespace devsel::detail::gpu
