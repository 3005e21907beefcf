// What a device says about itself.

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "cudart/call.hpp"
#include "cudart/limits.hpp"
#include "machine/boards.hpp"
#include "machine/diagnosis.hpp"

using namespace devsel::sim;

namespace {

// Programs divide by the clock rates, so they cannot be 0.
constexpr int clock_kilohertz = 1000;

int board_of(int device) {
  require_device(device);
  return visible_boards()[static_cast<std::size_t>(device)];
}

cudaDeviceProp properties_of(int device) {
  const int board = board_of(device);
  const Settings& settings = machine().settings;

  cudaDeviceProp properties{};
  std::snprintf(properties.name, sizeof properties.name, "%s", board_name);
  std::memset(&properties.uuid, uuid_byte(board), sizeof properties.uuid);
  properties.pciBusID = first_pci_bus + board;
  properties.major = settings.compute_capability / 10;
  properties.minor = settings.compute_capability % 10;

  properties.multiProcessorCount = limits::multiprocessors;
  properties.warpSize = 32;
  properties.maxThreadsPerBlock = limits::threads_per_block;
  properties.maxThreadsPerMultiProcessor = limits::threads_per_multiprocessor;
  properties.maxBlocksPerMultiProcessor = limits::blocks_per_multiprocessor;
  std::copy_n(limits::block_size, 3, properties.maxThreadsDim);
  std::copy_n(limits::grid_size, 3, properties.maxGridSize);
  properties.regsPerBlock = limits::registers;
  properties.regsPerMultiprocessor = limits::registers;

  properties.totalGlobalMem = settings.memory_bytes;
  properties.totalConstMem = limits::constant_bytes;
  properties.sharedMemPerBlock = limits::shared_bytes;
  properties.sharedMemPerBlockOptin = limits::shared_bytes_opt_in;
  properties.sharedMemPerMultiprocessor = limits::shared_bytes_opt_in;
  properties.l2CacheSize = 1 << 20;
  properties.memoryBusWidth = 64;

  properties.asyncEngineCount = 2;
  properties.canMapHostMemory = 1;
  properties.concurrentKernels = 1;
  properties.concurrentManagedAccess = 1;
  properties.hostRegisterSupported = 1;
  properties.managedMemory = 1;
  properties.unifiedAddressing = 1;
  return properties;
}

int attribute_of(const cudaDeviceProp& device, cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return device.major;
    case cudaDevAttrComputeCapabilityMinor: return device.minor;
    case cudaDevAttrMultiProcessorCount: return device.multiProcessorCount;
    case cudaDevAttrWarpSize: return device.warpSize;
    case cudaDevAttrMaxThreadsPerBlock: return device.maxThreadsPerBlock;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return device.maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return device.maxBlocksPerMultiProcessor;
    case cudaDevAttrMaxBlockDimX: return device.maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY: return device.maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ: return device.maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX: return device.maxGridSize[0];
    case cudaDevAttrMaxGridDimY: return device.maxGridSize[1];
    case cudaDevAttrMaxGridDimZ: return device.maxGridSize[2];
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor: return limits::registers;
    case cudaDevAttrTotalConstantMemory: return limits::constant_bytes;
    case cudaDevAttrMaxSharedMemoryPerBlock: return limits::shared_bytes;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return limits::shared_bytes_opt_in;
    case cudaDevAttrL2CacheSize: return device.l2CacheSize;
    case cudaDevAttrGlobalMemoryBusWidth: return device.memoryBusWidth;
    case cudaDevAttrClockRate:
    case cudaDevAttrMemoryClockRate: return clock_kilohertz;
    case cudaDevAttrPciBusId: return device.pciBusID;
    case cudaDevAttrAsyncEngineCount: return device.asyncEngineCount;

    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrUnifiedAddressing: return 1;

    case cudaDevAttrComputeMode:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrEccEnabled:
    case cudaDevAttrIntegrated:
    case cudaDevAttrIsMultiGpuBoard:
    case cudaDevAttrKernelExecTimeout:
    case cudaDevAttrMemoryPoolsSupported:
    case cudaDevAttrPageableMemoryAccess:
    case cudaDevAttrPciDeviceId:
    case cudaDevAttrPciDomainId:
    case cudaDevAttrReservedSharedMemoryPerBlock:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrTccDriver: return 0;

    default: diagnose("unsupported device attribute ", static_cast<int>(attribute));
  }
}

}  // namespace

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  // In CUDA 12 a macro renames this function, so `__func__` would not do.
  return api_call("cudaGetDeviceProperties", device,
                  [&] { output(properties) = properties_of(device); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return api_call(__func__, device,
                  [&] { output(value) = attribute_of(properties_of(device), attribute); });
}

cudaError_t cudaDeviceGetPCIBusId(char* bus_id, int length, int device) {
  return api_call(__func__, device, [&] {
    require(bus_id != nullptr && length > 0);
    const std::string id = board_pci_bus_id(board_of(device));
    std::snprintf(bus_id, static_cast<std::size_t>(length), "%s", id.c_str());
  });
}
