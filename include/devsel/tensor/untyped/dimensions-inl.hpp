#pragma once

#include <cstdint>
#include <optional>

#include <devsel/core/format.hpp>
#include <devsel/core/layout.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/tensor/untyped/dimensions.hpp>

namespace devsel::detail {

DEVSEL_INLINE int wrap_dim(const char* op, std::int64_t dim, int count, const Shape& shape) {
  const int bound = count > 0 ? count : 1;
  if (dim < -bound || dim >= bound) {
    fail<ShapeError>("{}: dimension {} is out of range for shape {} (expected {} to {})", op, dim,
                     shape, -bound, bound - 1);
  }
  return static_cast<int>(dim < 0 ? dim + bound : dim);
}

DEVSEL_INLINE int wrap_dim(const char* op, std::int64_t dim, const Shape& shape) {
  return wrap_dim(op, dim, shape.dim(), shape);
}

DEVSEL_INLINE int existing_dim(const char* op, std::int64_t dim, const Shape& shape) {
  if (shape.empty()) fail<ShapeError>("{}: the tensor has no dimensions", op);
  return wrap_dim(op, dim, shape);
}

DEVSEL_INLINE Shape broadcast_shape(const char* op, const Shape& a, const Shape& b) {
  const std::optional<Shape> both = broadcast(a, b);
  if (!both) fail<ShapeError>("{}: shapes {} and {} do not broadcast", op, a, b);
  return *both;
}

}  // namespace devsel::detail
