#include "cudart/kernel_names.hpp"

#include <cxxabi.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "machine/diagnosis.hpp"

namespace devsel::sim {

std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;

  char* buffer = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
  std::string name = buffer != nullptr ? buffer : symbol;
  std::free(buffer);
  return name;
}

void log_kernel(const char* file, const std::string& symbol) {
  const char* folder = std::getenv("DEVSEL_SIM_COVERAGE_DIR");
  if (folder == nullptr) return;

  // One write to a file opened for appending, so that lines from several processes stay whole.
  const std::string path = text(folder, "/", file);
  const std::string line = demangle(symbol) + '\n';
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0 || write(descriptor, line.data(), line.size()) < 0) {
    stop({text("cannot write ", path, ", which DEVSEL_SIM_COVERAGE_DIR asks for")});
  }
  close(descriptor);
}

}  // namespace devsel::sim
