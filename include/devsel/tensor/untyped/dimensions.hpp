#pragma once

#include <cstdint>

#include <devsel/core/shape.hpp>

// The dimensions that an op is asked to work along.

namespace devsel::detail {

/// Checks that `dim` names one of `count` dimensions, and returns its non-negative form. A 0-dim
/// tensor counts as having one dimension.
int wrap_dim(const char* op, std::int64_t dim, int count, const Shape& shape);

int wrap_dim(const char* op, std::int64_t dim, const Shape& shape);

/// Like wrap_dim, but throws for a 0-dim tensor.
int existing_dim(const char* op, std::int64_t dim, const Shape& shape);

/// The shape that two broadcast to. Throws if there is none.
Shape broadcast_shape(const char* op, const Shape& a, const Shape& b);

/// The size of dimension `dim`, or 1 for a 0-dim tensor.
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

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/tensor/untyped/dimensions-inl.hpp>
#endif
