#pragma once

#include <cstdint>
#include <string>

#include <devsel/core/error.hpp>
#include <devsel/core/integer.hpp>
#include <devsel/core/printable.hpp>
#include <devsel/core/shape.hpp>

namespace devsel {

DEVSEL_INLINE Shape Shape::with(int index, std::int64_t value) const {
  Shape result;
  for (int d = 0; d < index; ++d) result.push_back((*this)[d]);
  result.push_back(value);
  for (int d = index; d < dim_; ++d) result.push_back((*this)[d]);
  return result;
}

DEVSEL_INLINE Shape Shape::without(int index) const {
  const std::int64_t dropped = position(index);
  Shape result;
  for (int d = 0; d < dim_; ++d) {
    if (d != dropped) result.push_back(values_[d]);
  }
  return result;
}

DEVSEL_INLINE std::string Shape::str() const {
  std::string text = "[";
  for (int d = 0; d < dim_; ++d) {
    if (d > 0) text += ", ";
    text += std::to_string(values_[d]);
  }
  return text + "]";
}

DEVSEL_COLD DEVSEL_INLINE void Shape::throw_no_such_dimension(std::int64_t index) const {
  throw ShapeError("shape " + str() + " has no dimension " + std::to_string(index));
}

DEVSEL_COLD DEVSEL_INLINE void Shape::throw_too_many_dimensions() {
  throw ShapeError("a tensor can have at most " + std::to_string(max_dims) + " dimensions");
}

}  // namespace devsel
