#pragma once

// The device code that the program has registered, loaded piece by piece as it is first used.

#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "interpreter/program.hpp"
#include "memory/address_space.hpp"
#include "ptx/module.hpp"

namespace devsel::sim {

/// The device code of one translation unit.
class Fatbin {
 public:
  explicit Fatbin(const void* wrapper) : wrapper_(wrapper) {}

  /// Loads the PTX that the devices can run, or fails with cudaErrorNoKernelImageForDevice.
  const Module& module();
  int architecture() const { return architecture_; }

  /// A device's instance of a variable, initialised on first use.
  const Allocation& variable(std::string_view name, int device);
  void forget_variables(int device);

  /// Where the host keeps the address of each __managed__ variable.
  std::map<std::string, void**> managed_pointers;

 private:
  void initialise(const Allocation& storage, const Declaration& variable);

  const void* wrapper_;
  std::string source_;  // A copy, since queued kernels can outlive a library that is unloaded.
  std::optional<Module> module_;
  int architecture_ = 0;
  std::map<std::pair<int, std::string_view>, Allocation*> variables_;
};

struct Kernel {
  Fatbin* fatbin = nullptr;
  std::string symbol;
  std::string label;  ///< "kernel" and its demangled name; set at its first launch.
  std::map<int, Program> programs;
  std::map<int, std::size_t> dynamic_shared_limits;  ///< By device, where the program set one.

  const Program& program(int device);
};

class Registry {
 public:
  Fatbin& add_fatbin(const void* wrapper) { return fatbins_.emplace_back(wrapper); }
  void add_kernel(Fatbin& fatbin, const void* host_function, const char* symbol);
  void add_variable(Fatbin& fatbin, const void* host_variable, const char* symbol);
  void remove(const Fatbin& fatbin);
  void reset_device(int device);

  Kernel& kernel(const void* host_function);
  const Allocation& variable(const void* host_variable, int device);

 private:
  std::list<Fatbin> fatbins_;
  std::list<Kernel> kernels_;
  std::map<const void*, Kernel*> kernels_by_function_;
  std::map<const void*, std::pair<Fatbin*, std::string>> variables_;
};

Registry& registry();

}  // namespace devsel::sim
