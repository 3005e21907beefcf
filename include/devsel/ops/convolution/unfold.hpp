#pragma once

#include <devsel/ops/common/window.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// The options of `unfold` and of `fold`.
struct FoldOptions {
  detail::ByNameOnly by_name_only = {};
  Size2d dilation = 1;
  Size2d padding = 0;
  Size2d stride = 1;
};

namespace detail {

// Each of these is the other's gradient. Whatever their shapes, the planes are [planes, pixels] in
// memory and the patches are [planes, taps, windows]. The result has `shape`.

template <FloatingPoint T>
Tensor<T> unfolded_planes(const char* op, const Tensor<T>& planes, const SlidingWindows& windows,
                          const Shape& shape);

template <FloatingPoint T>
Tensor<T> folded_planes(const char* op, const Tensor<T>& patches, const SlidingWindows& windows,
                        const Shape& shape);

}  // namespace detail

/// im2col: copies each window of [N, C, H, W] into a column of [N, C * kH * kW, windows]. N may be
/// left out.
template <FloatingPoint T>
Tensor<T> unfold(const Tensor<T>& x, Size2d kernel_size, const FoldOptions& options = {});

/// col2im: adds each column of [N, C * kH * kW, windows] to its window of an image of
/// `output_size`. N may be left out.
template <FloatingPoint T>
Tensor<T> fold(const Tensor<T>& x, Size2d output_size, Size2d kernel_size,
               const FoldOptions& options = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/convolution/unfold-inl.hpp>
#endif
