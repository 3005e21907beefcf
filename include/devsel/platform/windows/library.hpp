#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include <devsel/platform/utf8_path.hpp>
#include <devsel/platform/windows/api.hpp>
#include <devsel/platform/windows/error.hpp>

namespace devsel::detail::platform {

inline std::filesystem::path path_in_environment(const char* variable) {
  std::wstring value(win32::longest_text, L'\0');
  value.resize(win32::environment_variable(std::filesystem::path{variable}.c_str(), value.data(),
                                           win32::longest_text));
  return value;
}

/// A bare name is looked for beside the program, in the system's folder and on PATH. Windows would
/// also try the working folder, where a file of data could pass for a library.
inline void* open_library(const std::filesystem::path& file) {
  const auto open_at = [](std::filesystem::path path) {
    return win32::load_library(path.make_preferred().c_str(), nullptr,
                               win32::search_default_folders | win32::search_beside_library);
  };
  if (file.is_absolute()) return open_at(file);

  void* library = win32::load_library(file.c_str(), nullptr, win32::search_default_folders);
  const std::wstring folders = path_in_environment("PATH");
  for (std::size_t start = 0, end = 0; library == nullptr && end != folders.npos; start = end + 1) {
    end = folders.find(L';', start);
    const std::filesystem::path folder = folders.substr(start, end - start);
    if (folder.is_absolute()) library = open_at(folder / file);
  }
  return library;
}

inline void* find_symbol(void* library, const char* name) {
  return win32::procedure_address(library, name);
}

inline std::string library_error(const std::filesystem::path& wanted) {
  const std::string cause = describe(win32::last_error());
  return to_utf8(wanted) + ": " + cause;
}

inline std::filesystem::path library_holding(const void* address) {
  win32::Handle library = nullptr;
  if (!win32::find_module(win32::module_by_address, address, &library)) return {};

  std::wstring file(win32::longest_text, L'\0');
  file.resize(win32::module_file(library, file.data(), win32::longest_text));
  return file;
}

inline bool keep_library_loaded(const void* address) {
  win32::Handle library = nullptr;
  return win32::find_module(win32::module_by_address | win32::pin_module, address, &library) != 0;
}

}  // namespace devsel::detail::platform
