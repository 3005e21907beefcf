#pragma once

#include <cstddef>
#include <cstdint>

#include <devsel/core/shape.hpp>

namespace devsel::detail {

/// Whether the size of `shape` in bytes, or one of its strides in bytes, would overflow an int64.
/// Dimensions of size 0 are skipped, since the others still determine the strides.
inline bool overflows_byte_count(const Shape& shape, std::size_t element_size) {
  auto bytes = static_cast<std::int64_t>(element_size);
  for (const std::int64_t size : shape) {
    if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes)) return true;
  }
  return false;
}

}  // namespace devsel::detail
