#pragma once

#include <devsel/ops/resample/interpolate_options.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// Resizes the spatial axes of `x`, which is [N, C, L], [N, C, H, W] or [N, C, D, H, W].
template <FloatingPoint T>
Tensor<T> interpolate(const Tensor<T>& x, const InterpolateOptions& options);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/resample/interpolate-inl.hpp>
#endif
