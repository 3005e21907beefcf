#pragma once

#include <cstdint>

#include <devsel/core/format.hpp>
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

}  // namespace devsel::detail
