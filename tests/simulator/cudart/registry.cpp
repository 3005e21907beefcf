#include "cudart/registry.hpp"

#include <cstring>

#include "cudart/call.hpp"
#include "cudart/kernel_names.hpp"
#include "interpreter/assembler.hpp"
#include "machine/diagnosis.hpp"
#include "ptx/fatbin.hpp"

namespace devsel::sim {
namespace {

// Managed variables have one instance, which is filed under this.
constexpr int every_device = -1;

/// A number, `name`, `generic(name)+4`, or one byte of such an address, as in `0xFF00(name)`.
Bits parse_initial_value(Lexer& lexer, Fatbin& fatbin, int device) {
  if (lexer.at_number()) {
    const Bits number = lexer.next_number();
    if (!lexer.accept("(")) return number;

    const Bits address = parse_initial_value(lexer, fatbin, device);
    lexer.expect(")");
    return (address & number) >> std::countr_zero(number);
  }

  const bool wrapped = lexer.accept("generic") && lexer.accept("(");
  const Bits address = fatbin.variable(lexer.next(), device).base;
  if (wrapped) lexer.expect(")");
  return address + (lexer.accept("+") ? lexer.next_number() : 0);
}

}  // namespace

const Module& Fatbin::module() {
  const int compute_capability = machine().settings.compute_capability;
  if (!module_) {
    const auto image = select_ptx(wrapper_, compute_capability);
    require(image.has_value(), cudaErrorNoKernelImageForDevice);
    architecture_ = image->architecture;
    source_ = image->source;
    module_ = parse_module(source_);
  }

  // A test may have made the devices older since then.
  require(architecture_ <= compute_capability, cudaErrorNoKernelImageForDevice);
  return *module_;
}

const Allocation& Fatbin::variable(std::string_view name, int device) {
  const auto found = module().variables.find(name);
  if (found == module().variables.end()) {
    diagnose("unsupported use of the address of `", demangle(std::string(name)), "`");
  }

  const Declaration& variable = found->second;
  Allocation*& storage = variables_[{variable.managed ? every_device : device, variable.name}];
  if (storage == nullptr) {
    const MemoryKind kind = variable.managed ? MemoryKind::managed : MemoryKind::device;
    storage = &address_space().allocate(kind, device, variable.size, Origin::variable);
    initialise(*storage, variable);
  }
  return *storage;
}

void Fatbin::initialise(const Allocation& storage, const Declaration& variable) {
  std::memset(storage.bytes, 0, storage.size);
  for (std::size_t word = 0; word * word_size < storage.size; ++word) {
    storage.words[word].initialised_bytes = whole_word;
  }

  std::size_t offset = 0;
  for (Lexer lexer(variable.initialiser); !lexer.at_end();) {
    if (lexer.accept("{") || lexer.accept("}") || lexer.accept(",")) continue;

    const Bits value = parse_initial_value(lexer, *this, storage.device);
    if (offset >= storage.size) diagnose("too many initialisers for `", variable.name, "`");
    std::memcpy(storage.bytes + offset, &value, variable.element_size);
    offset += variable.element_size;
  }
}

void Fatbin::forget_variables(int device) {
  std::erase_if(variables_, [device](const auto& entry) {
    if (entry.first.first == device) address_space().release(*entry.second);
    return entry.first.first == device;
  });
}

const Program& Kernel::program(int device) {
  try {
    const Module& module = fatbin->module();
    if (const auto known = programs.find(device); known != programs.end()) return known->second;

    const auto function = module.functions.find(symbol);
    require(function != module.functions.end(), cudaErrorInvalidDeviceFunction);
    const auto address_of_variable = [&](const Declaration& variable) {
      return fatbin->variable(variable.name, device).base;
    };
    return programs[device] = assemble(module, function->second, address_of_variable);
  } catch (Diagnosis& diagnosis) {
    diagnosis.add_context(text("in kernel ", demangle(symbol)));
    throw;
  }
}

void Registry::add_kernel(Fatbin& fatbin, const void* host_function, const char* symbol) {
  Kernel& kernel = kernels_.emplace_back();
  kernel.fatbin = &fatbin;
  kernel.symbol = symbol;
  kernels_by_function_.try_emplace(host_function, &kernel);
  log_kernel("registered.txt", kernel.symbol);
}

void Registry::add_variable(Fatbin& fatbin, const void* host_variable, const char* symbol) {
  variables_.try_emplace(host_variable, &fatbin, symbol);
}

void Registry::remove(const Fatbin& fatbin) {
  std::erase_if(kernels_by_function_,
                [&](const auto& entry) { return entry.second->fatbin == &fatbin; });
  std::erase_if(variables_, [&](const auto& entry) { return entry.second.first == &fatbin; });
}

void Registry::reset_device(int device) {
  for (Kernel& kernel : kernels_) {
    kernel.programs.erase(device);
    kernel.dynamic_shared_limits.erase(device);
  }
  for (Fatbin& fatbin : fatbins_) fatbin.forget_variables(device);
}

Kernel& Registry::kernel(const void* host_function) {
  const auto found = kernels_by_function_.find(host_function);
  require(found != kernels_by_function_.end(), cudaErrorInvalidDeviceFunction);
  return *found->second;
}

const Allocation& Registry::variable(const void* host_variable, int device) {
  const auto found = variables_.find(host_variable);
  require(found != variables_.end(), cudaErrorInvalidSymbol);
  const auto& [fatbin, symbol] = found->second;
  return fatbin->variable(symbol, device);
}

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace devsel::sim
