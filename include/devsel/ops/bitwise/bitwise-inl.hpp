#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/bitwise/bitwise.hpp>
#include <devsel/ops/bitwise/kernel.hpp>
#include <devsel/ops/common/apply.hpp>

namespace devsel::detail::elementwise {

template <std::integral T>
Tensor<T> combine_bits(const char* op, BitOperation operation, Operand<T> a, Operand<T> b) {
  const CombineBits combine{.if_both = operation != BitOperation::exactly_one,
                            .if_one = operation != BitOperation::both};
  return apply<T>(op, combine, a, b);
}

template <std::integral T>
Tensor<T> shift_bits(const char* op, bool to_left, Operand<T> x, Operand<T> count) {
  return apply<T>(op, ShiftBits{to_left}, x, count);
}

DEVSEL_INSTANTIATE_FOR_INTEGERS(combine_bits);
DEVSEL_INSTANTIATE(combine_bits<bool>);
DEVSEL_INSTANTIATE_FOR_INTEGERS(shift_bits);

}  // namespace devsel::detail::elementwise

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/bitwise/cuda.cuh>
#endif
