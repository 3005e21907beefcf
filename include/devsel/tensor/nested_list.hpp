#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include <devsel/core/format.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/tensor/scalar.hpp>

namespace devsel::detail {

/// A value, or a braced list of lists to any depth.
template <class T>
class NestedList {
 public:
  template <Arithmetic Value>
  NestedList(Value value) : values_{scalar_as<T>("tensor", value)} {}

  NestedList(std::initializer_list<NestedList> items) {
    for (const NestedList& item : items) {
      if (item.shape_ != items.begin()->shape_) {
        fail<ShapeError>("tensor: the list is ragged, with items of shape {} and {}",
                         items.begin()->shape_, item.shape_);
      }
      shape_ = item.shape_;
      // Not insert(), where GCC 12 warns of an overflow that cannot happen.
      for (const T value : item.values_) values_.push_back(value);
    }
    shape_ = shape_.with(0, static_cast<std::int64_t>(items.size()));
  }

  const std::vector<T>& values() const { return values_; }
  const Shape& shape() const { return shape_; }

 private:
  std::vector<T> values_;
  Shape shape_;
};

}  // namespace devsel::detail
