#pragma once

// The Q of a Gaussian matrix's QR factorisation is a product of Householder reflections, whose
// vectors are themselves independent and Gaussian (Stewart, 1980). So the reflections are drawn
// directly, with nothing to factorise, and applied in blocks by matrix products.

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/nn/init/orthogonal.hpp>
#include <devsel/ops/arithmetic/in_place.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/reduction/reduction.hpp>

namespace devsel::detail {

/// The inverse of a triangular matrix with ones on its diagonal, by Newton's iteration. Each step
/// doubles the number of diagonals that are right, and the last removes the rounding errors.
template <class T>
Tensor<T> inverse_of_unit_triangle(const Tensor<T>& matrix) {
  Tensor<T> inverse = eye<T>(matrix.size(0), matrix.device());
  for (std::int64_t right = 1; right < 2 * matrix.size(0); right *= 2) {
    inverse = (2 * inverse) - matmul(inverse, matmul(matrix, inverse));
  }
  return inverse;
}

/// Multiplies `q` by `count` random reflections, of which number i leaves the first i rows alone.
/// The first `count` columns of `q` must be zeros, and become the new orthonormal ones.
template <class T>
void reflect_randomly(const Tensor<T>& q, std::int64_t count) {
  const Device device = q.device();
  const Tensor<T> positions = arange<T>(q.size(0), device);
  const Tensor<bool> is_upper = positions >= positions.slice(0, 0, count).unsqueeze(1);

  // Row i is the normal of the mirror that takes a Gaussian vector to axis i. Of the axis's two
  // directions it takes the farther, which avoids cancellation, and `q` makes up for the sign.
  Tensor<T> normals = where(is_upper, randn<T>(is_upper.shape(), device), 0);
  const Tensor<T> signs = where(normals.diagonal() < 0, full<T>({}, -1, device), 1);
  normals.diagonal() += signs * sqrt(sum(normals * normals, 1));
  normals = normals / sqrt(sum(normals * normals, 1, true));
  q.diagonal().slice(0, 0, count).copy_(-signs);

  // With the normals as the rows of V, the reflections multiply to I - 2 V' inverse(A) V, where A
  // has ones on its diagonal and 2 V V' above it.
  const Tensor<T> overlaps = where(is_upper.slice(1, 0, count), matmul(normals, normals.t()), 0);
  const Tensor<T> factor = 2 * inverse_of_unit_triangle((2 * overlaps) - eye<T>(count, device));
  q -= matmul(normals.t(), matmul(factor, matmul(normals, q)));
}

template <FloatingPoint T>
Tensor<T> random_orthonormal_columns(std::int64_t rows, std::int64_t columns, Device device) {
  constexpr std::int64_t block = 64;
  Tensor<T> q = zeros<T>({rows, columns}, device);
  for (std::int64_t end = columns; end > 0; end -= block) {
    const std::int64_t first = end > block ? end - block : 0;
    reflect_randomly(q.slice(0, first).slice(1, first), end - first);
  }
  return q;
}

DEVSEL_INSTANTIATE(random_orthonormal_columns<double>);

}  // namespace devsel::detail
