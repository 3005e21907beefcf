// The runtime's ways to get and give back memory.

#include <unistd.h>

#include "cudart/call.hpp"
#include "cudart/handles.hpp"
#include "memory/accessor.hpp"

using namespace devsel::sim;

namespace {

constexpr std::size_t pitch_alignment = 512;

std::size_t free_bytes(int device) {
  const std::size_t total = machine().settings.memory_bytes;
  const std::size_t used = device_at(device).used_bytes;
  return used < total ? total - used : 0;
}

std::size_t host_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

void allocate(void** result, std::size_t size, MemoryKind kind, int device) {
  output(result) = nullptr;
  if (size == 0) return;

  const std::size_t available = kind == MemoryKind::device ? free_bytes(device) : host_bytes();
  require(size <= available, cudaErrorMemoryAllocation);
  *result = pointer_to(address_space().allocate(kind, device, size).base);

  Counters& counters = machine().counters;
  ++(kind == MemoryKind::pinned ? counters.pinned_allocations : counters.device_allocations);
}

Allocation* allocation_holding(const void* pointer) {
  Allocation* allocation = address_space().find(address_of(pointer));
  const bool holds = allocation != nullptr && allocation->contains(address_of(pointer), 1);
  return holds && !allocation->freed ? allocation : nullptr;
}

Allocation* allocation_at(const void* pointer) {
  Allocation* allocation = allocation_holding(pointer);
  const bool starts_here = allocation != nullptr && allocation->base == address_of(pointer);
  return starts_here && allocation->origin == Origin::request ? allocation : nullptr;
}

Allocation& device_allocation_at(const void* pointer) {
  Allocation* allocation = allocation_at(pointer);
  require(allocation != nullptr && !allocation->is_pinned());
  return *allocation;
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, std::size_t size) {
  return api_call(__func__, [&] { allocate(pointer, size, MemoryKind::device, use_device()); });
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t size, cudaStream_t stream) {
  return api_call(__func__, stream,
                  [&] { allocate(pointer, size, MemoryKind::device, resolve(stream).id.device); });
}

cudaError_t cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width,
                            std::size_t height) {
  return api_call(__func__, [&] {
    output(pitch) = round_up(width, pitch_alignment);
    allocate(pointer, *pitch * height, MemoryKind::device, use_device());
  });
}

cudaError_t cudaMallocManaged(void** pointer, std::size_t size, unsigned flags) {
  return api_call(__func__, [&] {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    allocate(pointer, size, MemoryKind::managed, use_device());
  });
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t size, unsigned flags) {
  return api_call(__func__, [&] {
    constexpr unsigned known =
        cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    require((flags & ~known) == 0);
    allocate(pointer, size, MemoryKind::pinned, use_device());
  });
}

cudaError_t cudaMallocHost(void** pointer, std::size_t size) {
  return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

// Thrust frees its scratch memory while kernels are pending, relying on this wait.
cudaError_t cudaFree(void* pointer) {
  return api_call(__func__, [&] {
    use_device();
    if (pointer == nullptr) return;

    Allocation& allocation = device_allocation_at(pointer);
    wait_for_device(allocation.device);
    require(!allocation.freed);  // By a cudaFreeAsync that was pending.
    address_space().release(allocation);
    ++machine().counters.device_frees;
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return api_call(__func__, stream, [&] {
    Stream& queue = resolve(stream);
    if (pointer == nullptr) return;

    Allocation& allocation = device_allocation_at(pointer);
    scheduler().enqueue(queue, "cudaFreeAsync", [&allocation](const Operation& operation) {
      // As a write, it races with every use that the stream does not follow.
      Accessor(operation, Engine::copy).touch<Access::write>(allocation.base, allocation.size);
      address_space().release(allocation);
    });
    ++machine().counters.device_frees;
  });
}

// Nothing promises that this waits, so a copy that is still pending will find the memory gone.
cudaError_t cudaFreeHost(void* pointer) {
  return api_call(__func__, [&] {
    if (pointer == nullptr) return;

    Allocation* allocation = allocation_at(pointer);
    require(allocation != nullptr && allocation->kind == MemoryKind::pinned);
    address_space().release(*allocation);
    ++machine().counters.pinned_frees;
  });
}

cudaError_t cudaHostRegister(void* pointer, std::size_t size, unsigned /*flags*/) {
  return api_call(__func__, [&] {
    require(pointer != nullptr && size > 0);
    require(!address_space().overlaps_allocation(address_of(pointer), size),
            cudaErrorHostMemoryAlreadyRegistered);
    address_space().register_host_memory(address_of(pointer), size, use_device());
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api_call(__func__, [&] {
    Allocation* allocation = allocation_at(pointer);
    require(allocation != nullptr && allocation->kind == MemoryKind::registered,
            cudaErrorHostMemoryNotRegistered);
    address_space().release(*allocation);
  });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) {
  return api_call(__func__, [&] {
    const Allocation* allocation = allocation_holding(host_pointer);
    require(flags == 0 && allocation != nullptr && allocation->is_pinned());
    output(device_pointer) = host_pointer;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api_call(__func__, [&] {
    output(attributes) = {};
    const Allocation* allocation = allocation_holding(pointer);
    attributes->device = allocation != nullptr ? allocation->device : cudaInvalidDeviceId;
    if (allocation == nullptr) return;

    attributes->devicePointer = const_cast<void*>(pointer);
    if (allocation->kind == MemoryKind::device) {
      attributes->type = cudaMemoryTypeDevice;
    } else {
      attributes->type = allocation->is_pinned() ? cudaMemoryTypeHost : cudaMemoryTypeManaged;
      attributes->hostPointer = attributes->devicePointer;
    }
  });
}

// It took other arguments before CUDA 13. There is only one memory here, so nothing moves.
#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t size,
                                 cudaMemLocation /*location*/, unsigned flags,
                                 cudaStream_t stream) {
  return api_call(__func__, stream, [&] {
    resolve(stream);
    const Allocation* allocation = allocation_holding(pointer);
    require(flags == 0 && allocation != nullptr && allocation->kind == MemoryKind::managed);
    require(allocation->contains(address_of(pointer), size));
  });
}
#endif

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return api_call(__func__, [&] {
    const int device = use_device();
    if (free != nullptr) *free = free_bytes(device);
    if (total != nullptr) *total = machine().settings.memory_bytes;
  });
}
