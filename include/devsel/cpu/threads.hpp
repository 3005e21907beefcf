#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include <devsel/core/config.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/core/error.hpp>
#include <devsel/cpu/granted.hpp>
#include <devsel/cpu/system_file.hpp>

namespace devsel {
namespace detail::cpu {

/// More than any machine has, and few enough that a typing slip cannot exhaust the system.
inline constexpr int max_threads = 4096;

/// Zero until it is first read or set.
DEVSEL_EXPORT inline constinit std::atomic<int> thread_count{0};

[[noreturn]] DEVSEL_COLD inline void throw_bad_thread_count(std::string source,
                                                            std::string_view value) {
  source.append(": expected a number of threads from 1 to ").append(std::to_string(max_threads));
  throw Error(source.append(", got \"").append(value).append("\""));
}

/// DEVSEL_NUM_THREADS if it is set. Otherwise the CPUs granted, but at most OMP_NUM_THREADS:
/// launchers such as torchrun set that to share a machine among processes.
DEVSEL_COLD inline int default_thread_count() {
  const std::string_view request = environment("DEVSEL_NUM_THREADS");
  if (!request.empty()) {
    const std::int64_t count = integer_or_zero(request);
    if (count < 1 || count > max_threads) throw_bad_thread_count("DEVSEL_NUM_THREADS", request);
    return static_cast<int>(count);
  }

  std::string_view per_nesting_level = environment("OMP_NUM_THREADS");
  CpuLimit limit;
  limit.lower_to(max_threads);
  limit.lower_to(granted_cpus());
  limit.lower_to(integer_or_zero(take_until(',', per_nesting_level)));
  return limit.cpus();
}

}  // namespace detail::cpu

/// The most threads that one CPU op uses, counting the caller.
inline int get_num_threads() {
  using detail::cpu::thread_count;

  int count = thread_count.load(std::memory_order_relaxed);
  if (count != 0) return count;

  // A concurrent set_num_threads wins over the default.
  thread_count.compare_exchange_strong(count, detail::cpu::default_thread_count());
  return thread_count.load();
}

/// Sets the most threads that one CPU op uses, for the whole process. It may be called at any
/// time; ops that have already started are not affected.
inline void set_num_threads(int count) {
  if (count < 1 || count > detail::cpu::max_threads) {
    detail::cpu::throw_bad_thread_count("set_num_threads", std::to_string(count));
  }
  detail::cpu::thread_count.store(count);
}

}  // namespace devsel
