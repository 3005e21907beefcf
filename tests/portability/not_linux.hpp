#pragma once

// Included ahead of every file, this takes away what only Linux has. The code for other systems is
// then what gets compiled and run, and a call that lacks a guard is an error.

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#undef __linux__
#undef _SC_AVPHYS_PAGES
#undef _SC_LEVEL2_CACHE_SIZE
#undef MADV_HUGEPAGE
#undef MAP_HUGETLB
#undef MAP_POPULATE
#undef O_TMPFILE

#pragma GCC poison cpu_set_t sched_getaffinity sched_setaffinity sched_getcpu gettid mremap
