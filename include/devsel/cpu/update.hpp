#pragma once

#include <cstdint>

#include <devsel/cpu/rows.hpp>
#include <devsel/cpu/vectorized.hpp>
#include <devsel/kernels/update.hpp>

namespace devsel::detail {

template <class Method, class T>
void run_on_cpu(const Update<Method, T>& update) {
  cpu::parallel_for(
      update.count, cpu::elements_per_thread, [&](std::int64_t begin, std::int64_t end) {
        // Threads meet at multiples of 64, so the loop's scalar tail, which may round differently,
        // takes the same elements for any number of them.
        const auto aligned = [&](std::int64_t i) { return i == update.count ? i : i / 64 * 64; };
        cpu::vectorized([=, first = aligned(begin), last = aligned(end)] {
          DEVSEL_VECTOR_LOOP
          for (std::int64_t i = first; i < last; ++i) update_element(update, i);
        });
      });
}

}  // namespace devsel::detail
