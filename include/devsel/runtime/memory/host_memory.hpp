#pragma once

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

#include <devsel/core/byte_size.hpp>
#include <devsel/runtime/memory/caching_allocator.hpp>

namespace devsel::detail {

/// The most that each host cache, ordinary and pinned, keeps in empty segments.
inline constexpr std::size_t host_cache_limit = 512 * mib;

inline std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

/// The address space left under `ulimit -v`, as far as it can be determined.
inline std::size_t free_address_space() {
  rlimit cap{};
  if (getrlimit(RLIMIT_AS, &cap) != 0 || cap.rlim_cur == RLIM_INFINITY) return SIZE_MAX;

  std::size_t pages = 0;
  if (std::FILE* sizes = std::fopen("/proc/self/statm", "r")) {
    if (std::fscanf(sizes, "%zu", &pages) != 1) pages = 0;
    std::fclose(sizes);
  }
  const auto limit = static_cast<std::size_t>(cap.rlim_cur);
  return limit - std::min(limit, pages * page_bytes());
}

/// An estimate of the free host memory, for error messages.
inline std::size_t free_host_bytes() {
#ifdef _SC_AVPHYS_PAGES
  const auto pages = static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES));
  return std::min(pages * page_bytes(), free_address_space());
#else
  return 0;
#endif
}

/// Allocates huge pages, whose page faults take about a tenth of the time for the same bytes.
class HugePageSource final : public MemorySource {
 public:
  std::string name() const override { return "cpu"; }

  void* acquire(std::size_t bytes) override {
    constexpr std::size_t huge_page = 2 * mib;
    bytes = round_up_bytes(bytes, page_bytes());

    // Map one extra huge page, then unmap what lies outside the aligned part.
    void* mapped = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;

    const auto address = reinterpret_cast<std::uintptr_t>(mapped);
    const std::size_t lead = round_up_bytes(address, huge_page) - address;
    std::byte* aligned = static_cast<std::byte*>(mapped) + lead;
    if (lead > 0) munmap(mapped, lead);
    munmap(aligned + bytes, huge_page - lead);
#ifdef MADV_HUGEPAGE
    madvise(aligned, bytes, MADV_HUGEPAGE);
#endif
    return aligned;
  }

  void release(void* memory, std::size_t bytes) override { munmap(memory, bytes); }
  std::size_t free_bytes() override { return free_host_bytes(); }
};

/// The allocator for host tensors that are too large for malloc to recycle.
DEVSEL_SINGLETON inline CachingAllocator& host_allocator() {
  static CachingAllocator* const allocator = [] {
    auto* made = new CachingAllocator{std::make_unique<HugePageSource>(), host_cache_limit};
    constexpr auto unlock = [] { host_allocator().mutex().unlock(); };
    pthread_atfork([] { host_allocator().mutex().lock(); }, unlock, unlock);
    return made;
  }();
  return *allocator;
}

}  // namespace devsel::detail
