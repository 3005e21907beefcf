#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/resample/grid_sample.hpp>
#include <devsel/ops/resample/grid_sampler.hpp>

namespace devsel {
namespace detail {

template <class T>
void check_grid_sample(const char* op, const Tensor<T>& x, const Tensor<T>& grid,
                       Interpolation mode) {
  check_same_device(op, x.device(), grid.device());
  if (x.dim() != 4 && x.dim() != 5) {
    fail<ShapeError>("{}: expected an input of shape [N, C, H, W] or [N, C, D, H, W], but got {}",
                     op, x.shape());
  }
  if (x.shape().product(2, x.dim()) == 0) {
    fail<ShapeError>("{}: an input of shape {} has no pixels", op, x.shape());
  }
  if (grid.dim() != x.dim() || grid.size(0) != x.size(0) || grid.size(-1) != x.dim() - 2) {
    fail<ShapeError>("{}: an input of shape {} needs a grid of shape [{}, {}], but got {}", op,
                     x.shape(), x.size(0), x.dim() == 4 ? "H, W, 2" : "D, H, W, 3", grid.shape());
  }

  if (mode == Interpolation::bilinear || mode == Interpolation::nearest) return;
  if (mode != Interpolation::bicubic) {
    fail<Error>("{}: mode must be bilinear, nearest or bicubic, but it is {}", op, to_string(mode));
  }
  if (x.dim() != 4) {
    fail<ShapeError>("{}: mode bicubic needs an input with 4 dimensions, but got shape {}", op,
                     x.shape());
  }
}

/// The coordinates (x, y, 1) or (x, y, z, 1) of the centre of each pixel, in a last dimension.
template <class T>
Tensor<T> pixel_centers(const char* op, const Shape& image, bool align_corners, Device device) {
  const int axes = image.dim();
  Tensor<T> centers = filled<T>(op, image.with(axes, axes + 1), 1, device);

  for (int axis = 0; axis < axes; ++axis) {
    const int dim = axes - 1 - axis;
    const auto size = static_cast<double>(image[dim]);
    const double end = align_corners && size > 1 ? 1 : (size - 1) / size;
    centers.select(-1, axis).transpose(dim, -1).copy_(linspace<T>(-end, end, image[dim], device));
  }
  return centers;
}

}  // namespace detail

template <class T, class U>
  requires detail::SameType<T, U> && FloatingPoint<T>
Tensor<T> grid_sample(const Tensor<T>& x, const Tensor<U>& grid, const GridSampleOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(grid_sample<float>, x, grid, options);
  } else {
    constexpr const char* op = detail::GridSampler<T>::op;
    detail::check_grid_sample(op, x, grid, options.mode);

    detail::GridAxis axis{.size = 0,
                          .taps = 2,
                          .padding = options.padding_mode,
                          .align_corners = options.align_corners};
    if (options.mode == Interpolation::nearest) axis.taps = 1;
    if (options.mode == Interpolation::bicubic) axis.taps = 4;

    const detail::GridSampler<T> sampler{x.shape(), grid, axis};
    Tensor<T> out = sampler.forward(x);
    if (!detail::needs_gradient(x, grid)) return out;

    const auto for_x = [sampler](const Tensor<T>& grad) { return sampler.input_gradient(grad); };
    const auto for_grid = [sampler, saved = Saved{x}](const Tensor<T>& grad) {
      return sampler.grid_gradient(*saved, grad);
    };
    detail::record(op, out, wrt(x, for_x), wrt(grid, for_grid));
    return out;
  }
}

template <FloatingPoint T>
Tensor<T> affine_grid(const Tensor<T>& theta, const Shape& size, const AffineGridOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(affine_grid<float>, theta, size, options);
  } else {
    constexpr const char* op = "affine_grid";
    if (size.dim() != 4 && size.dim() != 5) {
      detail::fail<ShapeError>("{}: size must be [N, C, H, W] or [N, C, D, H, W], but it is {}", op,
                               size);
    }
    const Shape image = size.without(0).without(0);
    for (const std::int64_t length : image)
      detail::check_at_least(op, "each spatial size", length, 1);

    const int axes = image.dim();
    const Shape matrices{size[0], axes, axes + 1};
    if (theta.shape() != matrices) {
      detail::fail<ShapeError>("{}: size {} needs theta of shape {}, but got {}", op, size,
                               matrices, theta.shape());
    }

    const Tensor<T> centers =
        detail::pixel_centers<T>(op, image, options.align_corners, theta.device());
    const detail::AutocastScope exempt{nullptr};
    return matmul(centers.flatten(0, -2), theta.transpose(1, 2)).unflatten(1, image);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(grid_sample);
DEVSEL_INSTANTIATE_FOR_FLOATS(affine_grid);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/resample/cuda.cuh>
#endif
