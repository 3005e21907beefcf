#pragma once

#include <dlfcn.h>
#include <string>

namespace devsel::detail::gpu {

/// A library that is loaded at run time and never unloaded, so that a program can start without it.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) : handle_{dlopen(name.c_str(), RTLD_LAZY)} {
    if (handle_ == nullptr) failure_ = dlerror();
  }

  template <class Function>
  void bind(Function& function, const char* symbol) {
    if (!failure_.empty()) return;
    function = reinterpret_cast<Function>(dlsym(handle_, symbol));
    if (function == nullptr) failure_ = std::string{"it lacks "} + symbol;
  }

  /// Why it, or a function that was asked for, could not be loaded; empty if all is well.
  const std::string& failure() const { return failure_; }

 private:
  void* handle_;
  std::string failure_;
};

}  // namespace devsel::detail::gpu
