#pragma once

// What Python writes between square brackets.

#include <concepts>
#include <cstdint>
#include <optional>

#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// `start:stop:step`. Slice{} is ":", Slice{1} is "1:", and Slice{.stop = -1} is ":-1".
struct Slice {
  std::optional<detail::Integer> start = {};
  std::optional<detail::Integer> stop = {};
  detail::Integer step = 1;
};

/// `...`, which stands for the dimensions that nothing else indexes.
inline constexpr struct Ellipsis {
} ellipsis;

/// `None`, which adds a dimension of size 1.
inline constexpr struct NewAxis {
} new_axis;

/// An integer, a Slice, `ellipsis`, `new_axis`, a tensor of int64 or int32, or a mask.
struct IndexItem {
  enum class Kind : std::uint8_t { integer, slice, ellipsis, new_axis, tensor };

  Kind kind;
  Slice slice = {};  ///< An integer is its `start`.
  AnyTensor tensor = {};

  template <std::integral T>
    requires(!std::same_as<T, bool>)
  IndexItem(T position) : kind{Kind::integer}, slice{position} {}
  IndexItem(const Slice& range) : kind{Kind::slice}, slice{range} {}
  IndexItem(Ellipsis /*item*/) : kind{Kind::ellipsis} {}
  IndexItem(NewAxis /*item*/) : kind{Kind::new_axis} {}

  template <class T>
  IndexItem(const Tensor<T>& indices) : kind{Kind::tensor}, tensor{indices} {
    static_assert(
        std::same_as<T, bool> || std::signed_integral<T>,
        "devsel: a tensor that indexes must be int64, int32 or bool; convert it with .to<T>()");
  }

  bool is_mask() const { return kind == Kind::tensor && tensor.dtype() == DType::boolean; }

  /// How many dimensions of the indexed tensor it uses up.
  int dims() const {
    if (kind == Kind::ellipsis || kind == Kind::new_axis) return 0;
    return is_mask() ? tensor.dim() : 1;
  }
};

}  // namespace devsel
