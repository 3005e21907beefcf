#pragma once

#include <concepts>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/backend/common/squares.hpp>
#include <devsel/backend/common/tensor_list.hpp>

namespace devsel::detail {

/// norms[chunk] = the 2-norm of that chunk's elements.
template <FloatingPoint T>
struct ChunkNorms {
  TensorList<const T*> tensors;
  double* norms;
};

/// Scales tensors whose joint norm is `*norm`, so that it is at most `max_norm`.
template <FloatingPoint T>
struct LimitNorm {
  TensorList<T*> tensors;
  const double* norm;
  double max_norm;

  /// The factor to scale by, or NaN if the norm is NaN. A factor of 1 leaves nothing to do.
  DEVSEL_HOST_DEVICE T scale() const {
    const double ratio = max_norm / (*norm + 1e-6);
    return static_cast<T>(
        math::select(ratio > 1 || max_norm == math::infinity<double>, 1.0, ratio));
  }
};

using ClipKernels = TypedOps<ChunkNorms, LimitNorm>;

}  // namespace devsel::detail
