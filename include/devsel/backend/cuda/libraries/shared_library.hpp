#pragma once

#include <filesystem>
#include <string>
#include <system_error>

#include <devsel/backend/cuda/libraries/library_files.hpp>
#include <devsel/platform/library.hpp>
#include <devsel/platform/utf8_path.hpp>

namespace devsel::detail::gpu {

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

    void* address = platform::find_symbol(handle_, symbol);
    function = reinterpret_cast<Function>(address);
    if (address == nullptr) {
      failure_ = platform::library_error(symbol);
    } else {
      path_ = to_utf8(platform::library_holding(address));
    }
  }

  void refuse(const std::string& reason) {
    if (failure_.empty()) failure_ = reason;
  }

  /// Why it, or a function that was asked for, could not be loaded; empty if all is well.
  const std::string& failure() const { return failure_; }

  /// The file that its functions came from.
  const std::string& path() const { return path_; }

 private:
  bool open(const std::filesystem::path& file) {
    handle_ = platform::open_library(file);
    failure_ = handle_ == nullptr ? platform::library_error(file) : "";
    return handle_ != nullptr;
  }

  void* handle_ = nullptr;
  std::string failure_;
  std::string path_;
};

}  // namespace devsel::detail::gpu
