#pragma once

#include <new>

#include <devsel/core/error.hpp>
#include <devsel/runtime/host_memory.hpp>
#include <devsel/runtime/pinned_memory.hpp>

namespace devsel::detail {

inline void empty_host_caches() {
  if (CachingAllocator* pinned = find_pinned_allocator()) pinned->empty_cache();
  host_allocator().empty_cache();
}

/// Returns `allocate()`, which takes host memory of any kind. If there is none, it may all be
/// sitting in our caches, so those are emptied for a second try.
template <class Allocate>
auto reclaiming_host_caches(Allocate allocate) {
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
