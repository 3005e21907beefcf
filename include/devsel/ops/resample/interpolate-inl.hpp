#pragma once

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/resample/interpolate.hpp>
#include <devsel/ops/resample/resize_axis.hpp>
#include <devsel/ops/resample/resize_plan.hpp>

namespace devsel {

template <FloatingPoint T>
Tensor<T> interpolate(const Tensor<T>& x, const InterpolateOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(interpolate<float>, x, options);
  } else {
    const detail::ResizePlan<T> plan{x.shape(), options};

    Tensor<T> out = x;
    const auto resize_if = [&](int dim, bool shrinks) {
      const detail::ResizedAxis axis = plan.axis(dim);
      if (!plan.changes(dim) || (axis.outputs < axis.inputs) != shrinks) return;
      out = detail::resize_axis(plan.op, out, axis);
    };

    // Shrinking comes first, so that nothing in between is larger than both the input and the
    // result. The last axis is the slowest to resize, and gets its turn when the tensor is
    // smallest.
    for (int dim = 2; dim < x.dim(); ++dim) resize_if(dim, /*shrinks=*/true);
    for (int dim = x.dim() - 1; dim >= 2; --dim) resize_if(dim, /*shrinks=*/false);
    return handle_of(out) == handle_of(x) ? x.clone() : out;
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(interpolate);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/resample/cuda.cuh>
#endif
