#pragma once

#include <cstdint>

#include <devsel/core/shape.hpp>

namespace devsel::detail {

/// The batch dimensions of a shape or its strides: all but the last two.
inline Shape batch_of(const Shape& matrices) { return matrices.without(-1).without(-1); }

/// The shape [batch..., rows, columns].
inline Shape with_matrix(Shape batch, std::int64_t rows, std::int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

}  // namespace devsel::detail
