#pragma once

#include <cstdint>
#include <string>

#include <devsel/core/printable.hpp>

// Settings that have one integer for each axis of a sequence, an image or a volume.

namespace devsel {

/// A setting for the one axis of a sequence.
struct Size1d : detail::Printable {
  static constexpr int rank = 1;

  std::int64_t length;

  Size1d(std::int64_t value) : length{value} {}

  std::int64_t operator[](int /*axis*/) const { return length; }

  /// Formats it like "(2,)".
  std::string str() const { return '(' + std::to_string(length) + ",)"; }

  friend bool operator==(const Size1d& a, const Size1d& b) { return a.length == b.length; }
};

/// A setting for both axes of an image: one integer for both, or `{height, width}`.
struct Size2d : detail::Printable {
  static constexpr int rank = 2;

  std::int64_t height;
  std::int64_t width;

  Size2d(std::int64_t both) : height{both}, width{both} {}
  Size2d(std::int64_t vertical, std::int64_t horizontal) : height{vertical}, width{horizontal} {}

  std::int64_t operator[](int axis) const { return axis == 0 ? height : width; }

  /// Formats it like "(2, 3)".
  std::string str() const {
    return '(' + std::to_string(height) + ", " + std::to_string(width) + ')';
  }

  friend bool operator==(const Size2d& a, const Size2d& b) {
    return a.height == b.height && a.width == b.width;
  }
};

/// A setting for the axes of a volume: one integer for all, or `{depth, height, width}`.
struct Size3d : detail::Printable {
  static constexpr int rank = 3;

  std::int64_t depth;
  std::int64_t height;
  std::int64_t width;

  Size3d(std::int64_t all) : depth{all}, height{all}, width{all} {}
  Size3d(std::int64_t deep, std::int64_t vertical, std::int64_t horizontal)
      : depth{deep}, height{vertical}, width{horizontal} {}

  std::int64_t operator[](int axis) const {
    if (axis == 0) return depth;
    return axis == 1 ? height : width;
  }

  /// Formats it like "(2, 3, 4)".
  std::string str() const {
    return '(' + std::to_string(depth) + ", " + Size2d{height, width}.str().substr(1);
  }

  friend bool operator==(const Size3d& a, const Size3d& b) {
    return a.depth == b.depth && a.height == b.height && a.width == b.width;
  }
};

}  // namespace devsel
