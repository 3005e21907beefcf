#pragma once

#include <concepts>
#include <initializer_list>

#include <devsel/core/integer.hpp>
#include <devsel/ops/resample/kernel/modes.hpp>

namespace devsel {
namespace detail {

/// A setting for the spatial axes: nothing, one value for them all, or a list with one for each.
template <class Value>
class PerAxis {
 public:
  static constexpr int most_axes = 3;

  PerAxis() = default;
  PerAxis(std::convertible_to<Value> auto all) : count_{1} { values_[0] = Value(all); }
  PerAxis(std::initializer_list<Value> list) { assign(list); }

  /// From a Shape or a vector.
  template <class List>
    requires std::convertible_to<typename List::value_type, Value>
  PerAxis(const List& list) {
    assign(list);
  }

  bool empty() const { return count_ == 0; }
  bool is_list() const { return is_list_; }

  /// The number of values given. Those past `most_axes` are counted, so that the op can complain.
  int count() const { return count_; }

  auto operator[](int axis) const { return values_[is_list_ ? axis : 0]; }

 private:
  using Stored = decltype(+Value{0});

  void assign(const auto& list) {
    is_list_ = true;
    for (const auto& value : list) {
      if (count_ < most_axes) values_[count_] = Value(value);
      ++count_;
    }
  }

  Stored values_[most_axes] = {};
  int count_ = 0;
  bool is_list_ = false;
};

}  // namespace detail

/// Give either `size` or `scale_factor`, as one number or as a list with one for each spatial axis.
struct InterpolateOptions {
  detail::PerAxis<detail::Integer> size = {};
  detail::PerAxis<double> scale_factor = {};
  Interpolation mode = Interpolation::nearest;
  bool align_corners = false;  ///< Aligns the centres of the corner pixels, and not their edges.
  bool recompute_scale_factor = false;  ///< Scales by the ratio of the sizes, after rounding.
  bool antialias = false;               ///< For bilinear and bicubic.
};

}  // namespace devsel
