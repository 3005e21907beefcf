#pragma once

#include <string>

namespace devsel::sim {

/// A name that is not mangled comes back as it is.
std::string demangle(const std::string& symbol);

/// Appends a kernel's name to `file` in DEVSEL_SIM_COVERAGE_DIR, if that is set. Writing at once,
/// not at exit, also covers processes that end abruptly.
void log_kernel(const char* file, const std::string& symbol);

}  // namespace devsel::sim
