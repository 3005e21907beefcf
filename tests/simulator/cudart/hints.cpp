// Calls that tune a GPU without changing any result. They are checked and counted, and no more.

#include <map>

#include "cudart/call.hpp"
#include "cudart/handles.hpp"
#include "memory/address_space.hpp"

using namespace devsel::sim;

namespace {

std::size_t& limit_of(cudaLimit limit) {
  static auto* const limits = new std::map<std::pair<int, cudaLimit>, std::size_t>;
  constexpr std::size_t initial = 1 << 20;
  return limits->try_emplace({use_device(), limit}, initial).first->second;
}

[[maybe_unused]] void require_managed(const void* pointer, std::size_t size) {
  const Allocation* allocation = address_space().find(address_of(pointer));
  require(allocation != nullptr && allocation->kind == MemoryKind::managed);
  require(!allocation->freed && allocation->contains(address_of(pointer), size));
}

}  // namespace

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api_call(__func__, [&] { require((flags & ~unsigned{cudaDeviceMask}) == 0); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*preference*/) {
  return api_call(__func__, [] { use_device(); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
  return api_call(__func__, [&] { limit_of(limit) = value; });
}

cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
  return api_call(__func__, [&] { output(value) = limit_of(limit); });
}

// These two took other arguments before CUDA 13.
#if CUDART_VERSION >= 13000
cudaError_t cudaMemAdvise(const void* pointer, std::size_t size, cudaMemoryAdvise /*advice*/,
                          cudaMemLocation /*location*/) {
  return api_call(__func__, [&] { require_managed(pointer, size); });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t size,
                                 cudaMemLocation /*location*/, unsigned flags,
                                 cudaStream_t stream) {
  return api_call(__func__, stream, [&] {
    resolve(stream);
    require(flags == 0);
    require_managed(pointer, size);
  });
}
#endif
