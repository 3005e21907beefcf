#pragma once

// Each system's header defines:
//
//   map_pages(bytes)            memory straight from the system, in huge pages if it can; or null
//   unmap_pages(memory, bytes)
//   free_memory_bytes()         an estimate, for error messages; 0 if there is none

#ifdef _WIN32
#include <devsel/platform/windows/memory.hpp>
#else
#include <devsel/platform/posix/memory.hpp>
#endif
