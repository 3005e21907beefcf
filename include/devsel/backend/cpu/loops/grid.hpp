#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

namespace devsel::detail {

template <GridKernel Kernel>
void run_on_cpu(const Kernel& kernel) {
  const std::int64_t grain = cpu::grain_for(kernel.grid.columns * kernel.grid.cost);
  cpu::parallel_for(kernel.grid.rows, grain, [&](std::int64_t begin, std::int64_t end) {
    if constexpr (std::derived_from<Kernel, VectorizedColumns>) {
      cpu::vectorized([=] {
        for (std::int64_t row = begin; row < end; ++row) {
          DEVSEL_VECTOR_LOOP
          for (std::int64_t column = 0; column < kernel.grid.columns; ++column)
            kernel.compute(row, column);
        }
      });
    } else {
      for (std::int64_t row = begin; row < end; ++row) {
        for (std::int64_t column = 0; column < kernel.grid.columns; ++column)
          kernel.compute(row, column);
      }
    }
  });
}

}  // namespace devsel::detail
