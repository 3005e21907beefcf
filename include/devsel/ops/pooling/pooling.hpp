#pragma once

#include <cstdint>
#include <optional>

#include <devsel/ops/common/window.hpp>
#include <devsel/tensor/tensor.hpp>

// Each pooling op takes [N, C, H, W] or [C, H, W], and pools every channel separately.

namespace devsel {
namespace detail {

/// A stride that defaults to the kernel size. std::optional<Size2d> would not accept `{2, 1}`.
class PoolStride {
 public:
  PoolStride() = default;
  PoolStride(Size2d size) : size_{size} {}
  PoolStride(std::int64_t both) : size_{both} {}
  PoolStride(std::int64_t height, std::int64_t width) : size_{Size2d{height, width}} {}

  Size2d value_or(Size2d kernel_size) const { return size_.value_or(kernel_size); }

 private:
  std::optional<Size2d> size_;
};

}  // namespace detail

struct MaxPoolOptions {
  detail::ByNameOnly by_name_only = {};
  detail::PoolStride stride = {};  ///< A Size2d. By default, the kernel's.
  Size2d padding = 0;
  Size2d dilation = 1;
  bool ceil_mode = false;
};

struct AvgPoolOptions {
  detail::ByNameOnly by_name_only = {};
  detail::PoolStride stride = {};  ///< A Size2d. By default, the kernel's.
  Size2d padding = 0;
  bool ceil_mode = false;
  bool count_include_pad = true;
};

/// The greatest element of each window, or NaN if the window contains one.
template <FloatingPoint T>
Tensor<T> max_pool2d(const Tensor<T>& x, Size2d kernel_size, const MaxPoolOptions& options = {});

/// The mean of each window.
template <FloatingPoint T>
Tensor<T> avg_pool2d(const Tensor<T>& x, Size2d kernel_size, const AvgPoolOptions& options = {});

/// Average pooling, with the windows chosen so that the output's height and width are
/// `output_size`.
template <FloatingPoint T>
Tensor<T> adaptive_avg_pool2d(const Tensor<T>& x, Size2d output_size);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/pooling/pooling-inl.hpp>
#endif
