#pragma once

#include <cstdint>
#include <optional>

#include <devsel/core/shape.hpp>
#include <devsel/ops/common/window.hpp>

// Each pooling op takes [N, C] or [C], followed by one, two or three dimensions along which it
// pools every channel separately.

namespace devsel {
namespace detail {

/// A stride that defaults to the kernel size. std::optional<Size2d> would not accept `{2, 1}`.
template <class Size>
class PoolStride {
 public:
  PoolStride() = default;
  PoolStride(Size size) : size_{size} {}
  PoolStride(std::int64_t all) : size_{all} {}

  PoolStride(std::int64_t height, std::int64_t width)
    requires(Size::rank == 2)
      : size_{Size{height, width}} {}

  PoolStride(std::int64_t depth, std::int64_t height, std::int64_t width)
    requires(Size::rank == 3)
      : size_{Size{depth, height, width}} {}

  Size value_or(Size kernel_size) const { return size_.value_or(kernel_size); }

 private:
  std::optional<Size> size_;
};

template <class Size>
struct MaxPoolOptionsFor {
  ByNameOnly by_name_only = {};
  PoolStride<Size> stride = {};  ///< A size. By default, the kernel's.
  Size padding = 0;
  Size dilation = 1;
  bool ceil_mode = false;
};

template <class Size>
struct AvgPoolOptionsFor {
  ByNameOnly by_name_only = {};
  PoolStride<Size> stride = {};  ///< A size. By default, the kernel's.
  Size padding = 0;
  bool ceil_mode = false;
  bool count_include_pad = true;
  std::optional<std::int64_t> divisor_override = std::nullopt;  ///< In place of a window's size.
};

template <class Size>
struct MaxUnpoolOptionsFor {
  ByNameOnly by_name_only = {};
  PoolStride<Size> stride = {};  ///< A size. By default, the kernel's.
  Size padding = 0;
  Shape output_size = {};  ///< The result's last sizes, or its shape. By default, the least.
};

}  // namespace detail

using MaxPool1dOptions = detail::MaxPoolOptionsFor<Size1d>;
using MaxPoolOptions = detail::MaxPoolOptionsFor<Size2d>;
using MaxPool3dOptions = detail::MaxPoolOptionsFor<Size3d>;

using AvgPool1dOptions = detail::AvgPoolOptionsFor<Size1d>;
using AvgPoolOptions = detail::AvgPoolOptionsFor<Size2d>;
using AvgPool3dOptions = detail::AvgPoolOptionsFor<Size3d>;

using MaxUnpool1dOptions = detail::MaxUnpoolOptionsFor<Size1d>;
using MaxUnpoolOptions = detail::MaxUnpoolOptionsFor<Size2d>;
using MaxUnpool3dOptions = detail::MaxUnpoolOptionsFor<Size3d>;

}  // namespace devsel
