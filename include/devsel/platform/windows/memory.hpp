#pragma once

#include <cstddef>

#include <devsel/platform/windows/api.hpp>

namespace devsel::detail::platform {

/// Huge pages need a privilege that users do not have by default.
inline void* map_pages(std::size_t bytes) {
  return win32::virtual_alloc(nullptr, bytes, win32::reserve_and_commit, win32::read_write);
}

inline void unmap_pages(void* memory, std::size_t /*bytes*/) {
  win32::virtual_free(memory, 0, win32::release);
}

inline std::size_t free_memory_bytes() {
  win32::MemoryStatus status;
  return win32::memory_status(&status) ? status.free_physical : 0;
}

}  // namespace devsel::detail::platform
