#pragma once

#include <concepts>
#include <iosfwd>

namespace devsel::detail {

/// Gives `<<` and fmt support to a class that has `str()`.
struct Printable {
  template <class Traits, std::derived_from<Printable> T>
  friend auto& operator<<(std::basic_ostream<char, Traits>& stream, const T& value) {
    return stream << value.str();
  }
};

}  // namespace devsel::detail
