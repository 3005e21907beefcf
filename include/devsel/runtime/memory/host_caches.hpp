#pragma once

#include <new>

#include <devsel/core/error.hpp>
#include <devsel/runtime/memory/host_memory.hpp>
#include <devsel/runtime/memory/pinned_memory.hpp>

namespace devsel::detail {

inline void empty_host_caches() {
  if (CachingAllocator* pinned = find_pinned_allocator()) pinned->empty_cache();
  host_allocator().empty_cache();
}

/// Returns `allocate()`, which allocates host memory of any kind. If memory has run out, our caches
/// may be holding it, so this empties them and tries once more.
template <class Allocate>
auto retry_after_emptying_host_caches(Allocate allocate) {
  try {
    return allocate();
  } catch (const OutOfMemory&) {
    empty_host_caches();
  } catch (const std::bad_alloc&) {
    empty_host_caches();
  }
  return allocate();
}

}  // namespace devsel::detail
