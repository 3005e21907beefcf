#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include <devsel/backend/cpu/reservation.hpp>
#include <devsel/backend/cpu/threads/fields.hpp>
#include <devsel/backend/cpu/threads/granted.hpp>
#include <devsel/backend/cpu/threads/threads.hpp>
#include <devsel/core/config.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/core/error.hpp>

namespace devsel {
namespace detail::cpu {

[[noreturn]] DEVSEL_COLD inline void throw_bad_thread_count(std::string source,
                                                            std::string_view value) {
  source.append(": expected a number of threads from 1 to ").append(std::to_string(max_threads));
  throw Error(source.append(", got \"").append(value).append("\""));
}

DEVSEL_COLD DEVSEL_INLINE int default_thread_count() {
  const std::string_view request = environment("DEVSEL_NUM_THREADS");
  if (!request.empty()) {
    const std::int64_t count = integer_or_zero(request);
    if (count < 1 || count > max_threads) throw_bad_thread_count("DEVSEL_NUM_THREADS", request);
    return static_cast<int>(count);
  }

  std::string_view per_nesting_level = environment("OMP_NUM_THREADS");
  CpuLimit limit;
  limit.lower_to(max_threads);
  limit.lower_to(available_cpus());
  limit.lower_to(integer_or_zero(take_until(',', per_nesting_level)));
  return limit.cpus();
}

}  // namespace detail::cpu

DEVSEL_INLINE int get_num_threads() {
  using detail::cpu::reservation;
  using detail::cpu::thread_count;

  int count = thread_count.load(std::memory_order_relaxed);
  if (count == 0) {
    // A concurrent set_num_threads wins over the default.
    thread_count.compare_exchange_strong(count, detail::cpu::default_thread_count());
    count = thread_count.load();
  }
  return reservation != nullptr && reservation->most_threads < count ? reservation->most_threads
                                                                     : count;
}

DEVSEL_INLINE void set_num_threads(int count) {
  if (count < 1 || count > detail::cpu::max_threads) {
    detail::cpu::throw_bad_thread_count("set_num_threads", std::to_string(count));
  }
  detail::cpu::thread_count.store(count);
}

}  // namespace devsel
