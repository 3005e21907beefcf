#pragma once

#include <cstddef>
#include <cstdint>

#include <devsel/core/shape.hpp>

namespace devsel::detail {

/// Whether a shape's bytes, or one of its strides in bytes, would not fit an int64. Zeros are
/// passed over, since the other sizes still make up the strides.
inline bool overflows_byte_count(const Shape& shape, std::size_t element_size) {
  auto bytes = static_cast<std::int64_t>(element_size);
  for (const std::int64_t size : shape) {
    if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes)) return true;
  }
  return false;
}

}  // namespace devsel::detail
