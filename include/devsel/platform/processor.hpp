#pragma once

// Each system's header defines:
//
//   online_cpus()             those of the whole machine
//   affinity_cpus()           those that the caller may run on
//   level2_cache_bytes()      of one core; 0 if it is unknown
//   read_system_file(path)    the start of a file under /proc or /sys; empty if there is none

#ifdef _WIN32
#include <devsel/platform/windows/processor.hpp>
#else
#include <devsel/platform/posix/processor.hpp>
#endif
