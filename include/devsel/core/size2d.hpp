#pragma once

#include <cstdint>
#include <string>

#include <devsel/core/printable.hpp>

namespace devsel {

/// A setting for both axes of an image: one integer for both, or `{height, width}`.
struct Size2d : detail::Printable {
  std::int64_t height;
  std::int64_t width;

  Size2d(std::int64_t both) : height{both}, width{both} {}
  Size2d(std::int64_t vertical, std::int64_t horizontal) : height{vertical}, width{horizontal} {}

  /// Formats it like "(2, 3)".
  std::string str() const {
    return '(' + std::to_string(height) + ", " + std::to_string(width) + ')';
  }

  friend bool operator==(const Size2d& a, const Size2d& b) {
    return a.height == b.height && a.width == b.width;
  }
};

}  // namespace devsel
