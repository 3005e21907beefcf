#pragma once

#include <cstdint>

#include <devsel/core/format.hpp>
#include <devsel/core/shape.hpp>

// The dimensions that an op is asked to work along.

namespace devsel::detail {

/// The non-negative form of dimension `dim` among `count`. A scalar counts as having one.
inline int wrap_dim(const char* op, std::int64_t dim, int count, const Shape& shape) {
  const int bound = count > 0 ? count : 1;
  if (dim < -bound || dim >= bound) {
    fail<ShapeError>("{}: dimension {} is out of range for shape {} (expected {} to {})", op, dim,
                     shape, -bound, bound - 1);
  }
  return static_cast<int>(dim < 0 ? dim + bound : dim);
}

inline int wrap_dim(const char* op, std::int64_t dim, const Shape& shape) {
  return wrap_dim(op, dim, shape.dim(), shape);
}

/// Like wrap_dim, for a view that a scalar cannot have.
inline int existing_dim(const char* op, std::int64_t dim, const Shape& shape) {
  if (shape.empty()) fail<ShapeError>("{}: the tensor has no dimensions", op);
  return wrap_dim(op, dim, shape);
}

/// A scalar counts as one element.
inline std::int64_t length_along(const Shape& shape, int dim) {
  return shape.empty() ? 1 : shape[dim];
}

/// A set of dimensions.
class DimSet {
 public:
  static DimSet all(int count) {
    DimSet dims;
    dims.bits_ = (1U << count) - 1;
    return dims;
  }

  void add(int dim) { bits_ |= 1U << dim; }
  bool contains(int dim) const { return ((bits_ >> dim) & 1U) != 0; }
  bool empty() const { return bits_ == 0; }

  /// What is left of `shape` when these dimensions are reduced.
  Shape reduced(const Shape& shape, bool keepdim) const {
    Shape result;
    for (int d = 0; d < shape.dim(); ++d) {
      if (!contains(d) || keepdim) result.push_back(contains(d) ? 1 : shape[d]);
    }
    return result;
  }

  /// How many elements of `shape` go into each result.
  std::int64_t length(const Shape& shape) const {
    std::int64_t length = 1;
    for (int d = 0; d < shape.dim(); ++d) length *= contains(d) ? shape[d] : 1;
    return length;
  }

 private:
  unsigned bits_ = 0;
};

}  // namespace devsel::detail
