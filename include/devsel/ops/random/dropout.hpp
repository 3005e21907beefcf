#pragma once

#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// Zeroes each element with probability `p`, and scales the rest by 1 / (1 - p). One seed drops the
/// same elements on every device.
template <FloatingPoint T>
Tensor<T> dropout(const Tensor<T>& x, double p = 0.5, bool training = true);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/random/dropout-inl.hpp>
#endif
