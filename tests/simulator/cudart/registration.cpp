// The entry points through which nvcc's generated code announces kernels and variables. Their
// declarations are in the toolkit's crt/host_runtime.h, which only nvcc may include.

#include "cudart/call.hpp"
#include "cudart/registry.hpp"

using namespace devsel::sim;

namespace {

Fatbin& fatbin_of(void** handle) { return *reinterpret_cast<Fatbin*>(handle); }

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  const MachineLock lock;
  return reinterpret_cast<void**>(&registry().add_fatbin(wrapper));
}

// Nothing is loaded until it is used, so there is nothing to finish.
void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

void __cudaUnregisterFatBinary(void** handle) {
  const MachineLock lock;
  registry().remove(fatbin_of(handle));
}

void __cudaRegisterFunction(void** handle, const char* host_function, char* /*device_function*/,
                            const char* symbol, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*block_size*/, dim3* /*grid_size*/,
                            int* /*warp_size*/) {
  const MachineLock lock;
  registry().add_kernel(fatbin_of(handle), host_function, symbol);
}

void __cudaRegisterVar(void** handle, char* host_variable, char* /*device_address*/,
                       const char* symbol, int /*external*/, std::size_t /*size*/, int /*constant*/,
                       int /*global*/) {
  const MachineLock lock;
  registry().add_variable(fatbin_of(handle), host_variable, symbol);
}

void __cudaRegisterManagedVar(void** handle, void** host_pointer, char* /*device_address*/,
                              const char* symbol, int /*external*/, std::size_t /*size*/,
                              int /*constant*/, int /*global*/) {
  const MachineLock lock;
  fatbin_of(handle).managed_pointers[symbol] = host_pointer;
}

/// Called before the host first touches a __managed__ variable.
char __cudaInitModule(void** handle) {
  const MachineLock lock;
  Fatbin& fatbin = fatbin_of(handle);
  const cudaError_t error = with_runtime([&] {
    for (const auto& [symbol, host_pointer] : fatbin.managed_pointers) {
      *host_pointer = fatbin.variable(symbol, use_device()).bytes;
    }
  });
  return error == cudaSuccess ? 1 : 0;
}

}  // extern "C"

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return api_call(__func__, [&] {
    output(address) = pointer_to(registry().variable(symbol, use_device()).base);
  });
}
