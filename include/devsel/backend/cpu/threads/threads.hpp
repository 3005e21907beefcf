#pragma once

#include <atomic>

#include <devsel/core/config.hpp>

namespace devsel {
namespace detail::cpu {

/// More than any machine has, but low enough that a mistyped count cannot exhaust the system.
inline constexpr int max_threads = 4096;

/// Zero until it is first read or set.
DEVSEL_SINGLETON inline constinit std::atomic<int> thread_count{0};

/// DEVSEL_NUM_THREADS if it is set. Otherwise the CPUs that this process may use, but at most
/// OMP_NUM_THREADS: launchers such as torchrun set that to share a machine among processes.
int default_thread_count();

}  // namespace detail::cpu

/// The most threads that one CPU op uses, counting the caller.
int get_num_threads();

/// Sets the most threads that one CPU op uses, for the whole process. It may be called at any
/// time; ops that have already started are not affected.
void set_num_threads(int count);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/backend/cpu/threads/threads-inl.hpp>
#endif
