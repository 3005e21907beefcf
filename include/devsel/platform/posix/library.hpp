#pragma once

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace devsel::detail::platform {

inline void* open_library(const std::filesystem::path& file) {
  return dlopen(file.c_str(), RTLD_LAZY);
}

inline void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

inline std::string library_error(const std::filesystem::path& /*wanted*/) { return dlerror(); }

inline std::filesystem::path library_holding(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 ? found.dli_fname : "";
}

/// Like the loader, a setuid program must not let its caller choose its libraries.
inline std::filesystem::path path_in_environment(const char* variable) {
#ifdef __linux__
  const char* value = secure_getenv(variable);
#else
  const char* value = getuid() == geteuid() && getgid() == getegid() ? std::getenv(variable) : "";
#endif
  return value == nullptr ? "" : value;
}

inline bool keep_library_loaded(const void* address) {
  Dl_info library{};
  return dladdr(address, &library) != 0 &&
         dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) != nullptr;
}

}  // namespace devsel::detail::platform
