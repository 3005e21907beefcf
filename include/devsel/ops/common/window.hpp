#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/window.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/core/size2d.hpp>

// The checks and the geometry that convolution and pooling share. `Size` is Size1d, Size2d or
// Size3d, and says how many of a tensor's last dimensions the windows slide along.

#define DEVSEL_INSTANTIATE_FOR_SIZES(name) \
  DEVSEL_INSTANTIATE_FOR(Size1d, name);    \
  DEVSEL_INSTANTIATE_FOR(Size2d, name);    \
  DEVSEL_INSTANTIATE_FOR(Size3d, name)

#define DEVSEL_INSTANTIATE_FOR_FLOATS_AND_SIZES(name) \
  DEVSEL_INSTANTIATE_FOR_FLOATS(name, Size1d);        \
  DEVSEL_INSTANTIATE_FOR_FLOATS(name, Size2d);        \
  DEVSEL_INSTANTIATE_FOR_FLOATS(name, Size3d)

namespace devsel::detail {

template <class Value>
concept SizeOfAnyRank = std::convertible_to<Value, Size1d> || std::convertible_to<Value, Size2d> ||
                        std::convertible_to<Value, Size3d>;

/// A first member for an options struct, which forces designated initialisers. Without it, a stride
/// given by position as in PyTorch, `{2, 1}`, would compile as a stride of 2 and a padding of 1.
struct ByNameOnly {
  ByNameOnly() = default;

  template <SizeOfAnyRank First, class... Rest>
  ByNameOnly(First /*first*/, Rest... /*rest*/) {
    static_assert(sizeof(First) == 0, "devsel: name each option, as in {.stride = {2, 1}}");
  }
};

/// Of an op's three names, the one for this rank.
template <class Size>
constexpr const char* name_for(const char* for_1d, const char* for_2d, const char* for_3d) {
  const char* const names[] = {for_1d, for_2d, for_3d};
  return names[Size::rank - 1];
}

/// The last entries of `shape`, one for each axis.
template <class Size>
Size trailing_size(const Shape& shape) {
  if constexpr (Size::rank == 1) return {shape[-1]};
  if constexpr (Size::rank == 2) return {shape[-2], shape[-1]};
  if constexpr (Size::rank == 3) return {shape[-3], shape[-2], shape[-1]};
}

/// Throws unless each entry is from `least` to INT32_MAX, a limit that keeps the window arithmetic
/// from overflowing.
template <class Size>
void check_size(const char* op, const char* name, Size size, std::int64_t least);

/// Throws unless `shape` is [N, C] or [C], followed by `rank` sizes that are not zero.
void check_images(const char* op, const Shape& shape, int rank = 2);

/// The windows along each axis of an input. Kernels work on planes, so a sequence is a plane with
/// one row, and a volume takes a pass over its planes and another along its depth.
template <class Axis>
class WindowAxes {
 public:
  explicit WindowAxes(int rank) : rank_{rank} {}

  Axis& operator[](int axis) { return axes_[3 - rank_ + axis]; }
  const Axis& operator[](int axis) const { return axes_[3 - rank_ + axis]; }

  Windows<Axis> over_planes() const { return {axes_[1], axes_[2]}; }

  /// Each row of these windows' input is a whole plane, of `area` elements.
  Windows<Axis> along_depth(std::int64_t area) const { return {axes_[0], Axis::pointwise(area)}; }

  /// `shape`, with an element for each input in its last dimensions.
  Shape with_inputs(Shape shape) const {
    for (int axis = 0; axis < rank_; ++axis) shape[axis - rank_] = (*this)[axis].inputs;
    return shape;
  }

  /// `shape`, with an element for each window in its last dimensions.
  Shape with_outputs(Shape shape) const {
    for (int axis = 0; axis < rank_; ++axis) shape[axis - rank_] = (*this)[axis].outputs;
    return shape;
  }

 private:
  int rank_;
  Axis axes_[3] = {Axis::pointwise(1), Axis::pointwise(1), Axis::pointwise(1)};
};

using SlidingAxes = WindowAxes<SlidingAxis>;

template <class Size>
struct WindowSettings {
  Size kernel_size;
  Size stride;
  Size padding;
  Size dilation;
  bool ceil_mode = false;   ///< Whether to keep a last window that overhangs the padding.
  bool keeps_size = false;  ///< Whether to pad by whatever gives one window for each input.
};

template <class Size>
void check_windows(const char* op, const WindowSettings<Size>& settings);

/// Checks the settings against an input of the given shape, and returns where its windows lie.
template <class Size>
SlidingAxes windows_over(const char* op, const Shape& input, const WindowSettings<Size>& settings);

/// The reverse, for ops that enlarge: given the shape that windows give, it finds the least input
/// that has those windows, and adds `output_padding` at its end.
template <class Size>
SlidingAxes windows_giving(const char* op, const Shape& output,
                           const WindowSettings<Size>& settings, Size output_padding);

/// The sizes in an `output_size` argument, which may also have the batch and the channels.
template <class Size>
Size requested_size(const char* op, const Shape& output_size);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/common/window-inl.hpp>
#endif
