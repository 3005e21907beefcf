#pragma once

// A shared library that includes devsel leaves pointers to its code in the rest of the process: in
// worker threads, in the singletons, and in every tensor that it makes. So it must never be
// unloaded.

#if defined(_WIN32) || (defined(__PIC__) && !defined(__PIE__))

#include <devsel/core/config.hpp>
#include <devsel/platform/library.hpp>

namespace devsel::detail {

DEVSEL_PER_LIBRARY inline const bool stays_loaded = platform::keep_library_loaded(&stays_loaded);

}  // namespace devsel::detail

#endif
