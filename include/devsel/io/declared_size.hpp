#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <devsel/core/shape.hpp>

namespace devsel::detail::io {

/// The bytes that a header's shape stands for. Empty if that, or a stride, overflows.
inline std::optional<std::size_t> declared_size(const Shape& shape, std::size_t element_size) {
  auto bytes = static_cast<std::int64_t>(element_size);
  for (const std::int64_t size : shape) {
    if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes)) return std::nullopt;
  }
  return static_cast<std::size_t>(shape.numel()) * element_size;
}

}  // namespace devsel::detail::io
