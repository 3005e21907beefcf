#pragma once

#include <devsel/ops/resample/kernel/modes.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

struct GridSampleOptions {
  /// bilinear, which is trilinear on a volume; nearest; or bicubic, for images only.
  Interpolation mode = Interpolation::bilinear;
  GridPadding padding_mode = GridPadding::zeros;
  bool align_corners = false;  ///< -1 and 1 are the centres of the corner pixels, not their edges.
};

/// The values of `x`, [N, C, H, W], at the points of `grid`, [N, H_out, W_out, 2], which are (x, y)
/// from -1 to 1. For a volume, `x` is [N, C, D, H, W] and `grid` is [N, D_out, H_out, W_out, 3].
template <class T, class U = T>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> grid_sample(const Tensor<T>& x, const Tensor<U>& grid,
                      const GridSampleOptions& options = {});

struct AffineGridOptions {
  bool align_corners = false;  ///< Give grid_sample the same.
};

/// The grid for grid_sample that applies the matrices `theta`, [N, 2, 3], to give a result of shape
/// `size`, [N, C, H, W]. For a volume they are [N, 3, 4] and [N, C, D, H, W].
template <FloatingPoint T>
Tensor<T> affine_grid(const Tensor<T>& theta, const Shape& size,
                      const AffineGridOptions& options = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/resample/grid_sample-inl.hpp>
#endif
