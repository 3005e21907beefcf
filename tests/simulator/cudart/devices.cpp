// Choosing, waiting for and resetting devices, peer access, and the driver's context functions.

#include <cuda.h>

#include "cudart/call.hpp"
#include "cudart/handles.hpp"
#include "cudart/registry.hpp"
#include "machine/calls.hpp"
#include "machine/diagnosis.hpp"

using namespace devsel::sim;

namespace {

bool can_access_peer(int device, int peer) {
  require_device(device);
  require_device(peer);
  return device != peer && machine().settings.peer_access;
}

void reset(int device) {
  scheduler().wait_for(scheduler().device_frontier(device));
  registry().reset_device(device);
  for (Allocation* allocation : address_space().live_allocations()) {
    if (allocation->device == device) address_space().release(*allocation);
  }

  std::erase_if(handles().streams,
                [&](const auto& entry) { return entry.second->id.device == device; });
  std::erase_if(handles().events, [&](const auto& entry) { return entry.second.device == device; });
  device_at(device) = {};
  for (Device& other : machine().devices) other.peers.reset(static_cast<std::size_t>(device));
}

/// The driver's error codes have the same numbers as the runtime's.
CUresult get_primary_context_state(CUdevice device, unsigned* flags, int* active) {
  const MachineLock lock;
  const int injected = begin_call(Library::runtime, "cuDevicePrimaryCtxGetState", device);
  if (injected != 0) return static_cast<CUresult>(injected);

  return static_cast<CUresult>(with_runtime([&] {
    require_device(device);
    output(flags) = 0;
    output(active) = device_at(device).has_context ? 1 : 0;
  }));
}

CUresult get_current_context(const Context** context) {
  *context = current_context();
  return CUDA_SUCCESS;
}

CUresult set_current_context(const Context* context) {
  current_context() = context;
  return CUDA_SUCCESS;
}

void* driver_function(std::string_view symbol) {
  if (symbol == "cuCtxGetCurrent") return reinterpret_cast<void*>(get_current_context);
  if (symbol == "cuCtxSetCurrent") return reinterpret_cast<void*>(set_current_context);
  if (symbol != "cuDevicePrimaryCtxGetState") {
    diagnose("unsupported driver function `", symbol, "`");
  }
  return reinterpret_cast<void*>(get_primary_context_state);
}

void find_entry_point(std::string_view symbol, void** function,
                      cudaDriverEntryPointQueryResult* status) {
  output(function) = driver_function(symbol);
  if (status != nullptr) *status = cudaDriverEntryPointSuccess;
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) {
  return driverless_call(__func__, [&] { output(version) = machine().settings.driver_version; });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return driverless_call(__func__, [&] { output(version) = CUDART_VERSION; });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return api_call(__func__, [&] { output(count) = static_cast<int>(visible_boards().size()); });
}

cudaError_t cudaGetDevice(int* device) {
  return api_call(__func__, [&] { output(device) = current_device(); });
}

cudaError_t cudaSetDevice(int device) {
  return api_call(__func__, device, [&] {
    require_device(device);
    current_context() = primary_context(device);
    if (!device_at(device).has_context) use_device(device);
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api_call(__func__, [] { wait_for_device(use_device()); });
}

cudaError_t cudaDeviceReset() {
  return api_call(__func__, [] { reset(current_device()); });
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return api_call(__func__, device,
                  [&] { output(can_access) = can_access_peer(device, peer) ? 1 : 0; });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api_call(__func__, [&] {
    require(flags == 0);
    require(can_access_peer(use_device(), peer), cudaErrorInvalidDevice);

    auto enabled = device_at(current_device()).peers[static_cast<std::size_t>(use_device(peer))];
    require(!enabled, cudaErrorPeerAccessAlreadyEnabled);
    enabled = true;
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return api_call(__func__, [&] {
    require_device(peer);
    auto enabled = device_at(use_device()).peers[static_cast<std::size_t>(peer)];
    require(enabled, cudaErrorPeerAccessNotEnabled);
    enabled = false;
  });
}

extern "C" cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** function,
                                                        unsigned /*version*/,
                                                        unsigned long long /*flags*/,
                                                        cudaDriverEntryPointQueryResult* status) {
  return api_call(__func__, [&] { find_entry_point(symbol, function, status); });
}

cudaError_t cudaGetDriverEntryPoint(const char* symbol, void** function,
                                    unsigned long long /*flags*/,
                                    cudaDriverEntryPointQueryResult* status) {
  return api_call(__func__, [&] { find_entry_point(symbol, function, status); });
}
