#pragma once

#include <devsel/autograd/autocast_mode.hpp>
#include <devsel/tensor/untyped/state.hpp>

namespace devsel::detail {

/// a x b + bias, summed in float, for operands of W with any strides. `result` is W's dtype or
/// float32, and is that of the bias, which may be null. Records no gradient.
template <HalfPrecision W>
Handle half_product(const char* op, const TensorState& a, const TensorState& b, const Handle& bias,
                    DType result);

/// The mode that rounds to W.
template <HalfPrecision W>
const AutocastMode* autocast_to();

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/matmul/half_product-inl.hpp>
#endif
