#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <devsel/core/byte_size.hpp>
#include <devsel/platform/memory.hpp>
#include <devsel/platform/process.hpp>
#include <devsel/runtime/memory/caching_allocator.hpp>

namespace devsel::detail {

/// The most that each host cache, ordinary and pinned, keeps in empty segments.
inline constexpr std::size_t host_cache_limit = 512 * mib;

class PageSource final : public MemorySource {
 public:
  std::string name() const override { return "cpu"; }
  void* acquire(std::size_t bytes) override { return platform::map_pages(bytes); }
  void release(void* memory, std::size_t bytes) override { platform::unmap_pages(memory, bytes); }
  std::size_t free_bytes() override { return platform::free_memory_bytes(); }
};

/// The allocator for host tensors that are too large for malloc to recycle.
DEVSEL_SINGLETON inline CachingAllocator& host_allocator() {
  static CachingAllocator* const allocator = [] {
    auto* made = new CachingAllocator{std::make_unique<PageSource>(), host_cache_limit};
    constexpr auto unlock = [] { host_allocator().mutex().unlock(); };
    platform::on_fork([] { host_allocator().mutex().lock(); }, unlock, unlock);
    return made;
  }();
  return *allocator;
}

}  // namespace devsel::detail
