#pragma once

// A shared library that includes devsel leaves pointers to its code in the rest of the process: in
// worker threads, in the singletons, and in every tensor that it makes. So dlclose must not unmap
// it.

#if defined(__PIC__) && !defined(__PIE__)

#include <dlfcn.h>

namespace devsel::detail {

/// Hidden, so that each library has one of its own.
__attribute__((visibility("hidden"))) inline const bool stays_loaded = [] {
  Dl_info library{};
  return dladdr(&stays_loaded, &library) != 0 &&
         dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) != nullptr;
}();

}  // namespace devsel::detail

#endif
