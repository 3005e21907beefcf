#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <vector>

#include <devsel/core/dtype.hpp>
#include <devsel/core/format.hpp>
#include <devsel/core/shape.hpp>

namespace devsel::detail {

template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

/// A value, or a braced list of lists to any depth.
template <class T>
class NestedList {
 public:
  template <Arithmetic Value>
  NestedList(Value value) : values_{static_cast<T>(value)} {
    static_assert(!std::integral<T> || std::integral<Value>,
                  "an integer tensor cannot hold a fractional value");
    if constexpr (std::integral<T>) {
      if (static_cast<Value>(values_.front()) != value) {
        fail<Error>("tensor: {} does not fit in {}", value, dtype_of<T>);
      }
    }
  }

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
