#pragma once

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>

#include <devsel/core/byte_size.hpp>

namespace devsel::detail::platform {

inline std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

/// The page faults of huge pages take about a tenth of the time, for the same bytes.
inline void* map_pages(std::size_t bytes) {
  constexpr std::size_t huge_page = 2 * mib;
  bytes = round_up_bytes(bytes, page_bytes());

  // Map one extra huge page, then unmap what lies outside the aligned part.
  void* mapped =
      mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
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

inline void unmap_pages(void* memory, std::size_t bytes) { munmap(memory, bytes); }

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

inline std::size_t free_memory_bytes() {
#ifdef _SC_AVPHYS_PAGES
  const auto pages = static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES));
  return std::min(pages * page_bytes(), free_address_space());
#else
  return 0;
#endif
}

}  // namespace devsel::detail::platform
