#pragma once

// The simplest kind of kernel: one whose items do not depend on each other, and so need no code for
// either device. Its struct has these members:
//
//   Grid grid;
//   DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t column) const;
//
// On the CPU a thread takes whole rows. If the struct derives from VectorizedColumns, the loop over
// the columns is compiled for each instruction set; see backend/cpu/simd/vectorized.hpp.

#include <concepts>
#include <cstdint>

#include <devsel/core/config.hpp>

namespace devsel::detail {

struct Grid {
  std::int64_t rows;
  std::int64_t columns = 1;
  std::int64_t cost = 1;  ///< Of one item, in elements of an elementwise op.
};

struct VectorizedColumns {};

template <class Kernel>
concept GridKernel = std::same_as<decltype(Kernel::grid), Grid>;

}  // namespace devsel::detail
