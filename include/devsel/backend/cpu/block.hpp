#pragma once

// Rectangular blocks of matrices, and the arithmetic for splitting them. All of it is always
// inlined, so that it costs no calls in a Debug build.

#include <cstdint>

#include <devsel/backend/common/matrix_view.hpp>
#include <devsel/core/config.hpp>
#include <devsel/core/integer_math.hpp>

namespace devsel::detail::cpu {

/// Rounds down to a multiple of `unit`, which must be a power of two.
DEVSEL_ALWAYS_INLINE constexpr std::int64_t round_down(std::int64_t count, std::int64_t unit) {
  return count & -unit;
}

/// Rounds up to a multiple of `unit`, which must be a power of two.
DEVSEL_ALWAYS_INLINE constexpr std::int64_t round_up(std::int64_t count, std::int64_t unit) {
  return round_down(count + unit - 1, unit);
}

/// Splits `count` evenly into parts of at most `limit`, and returns their size, rounded up to a
/// multiple of `unit`.
DEVSEL_ALWAYS_INLINE constexpr std::int64_t even_part_size(std::int64_t count, std::int64_t limit,
                                                           std::int64_t unit) {
  if (count <= limit) return count;
  return round_up(divide_up(count, divide_up(count, limit)), unit);
}

template <class T>
using Block = MatrixView<T>;

/// out = a x b + bias, where `out` has contiguous rows and at least one element.
template <class T>
struct Product {
  Block<T> a;
  Block<T> b;
  const T* bias;  ///< May be null.
  T* out;
  std::int64_t out_row_stride;
};

}  // namespace devsel::detail::cpu
