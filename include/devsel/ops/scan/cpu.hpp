#pragma once

#include <cstdint>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/scan/kernel.hpp>

namespace devsel::detail {

template <class T>
void run_on_cpu(const RunningSum<T>& scan) {
  const std::int64_t length = scan.length;
  const std::int64_t step = scan.from_end ? -1 : 1;

  cpu::parallel_for(scan.rows, cpu::grain_for(length), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      T* first = scan.data + (row * length) + (scan.from_end ? length - 1 : 0);
      T total = 0;
      for (std::int64_t i = 0; i < length; ++i) {
        total = Add{}(total, first[i * step]);
        first[i * step] = total;
      }
    }
  });
}

}  // namespace devsel::detail
