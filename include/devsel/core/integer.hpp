#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace devsel::detail {

/// The parameter type for a size, an index or a dimension. Unlike a plain int64, it accepts a
/// size_t inside braces, and rejects a float. An unsigned value that is too large becomes
/// INT64_MAX.
class Integer {
 public:
  template <std::integral T>
  constexpr Integer(T value) : value_{static_cast<std::int64_t>(value)} {
    if (std::is_unsigned_v<T> && value_ < 0) value_ = INT64_MAX;
  }

  constexpr operator std::int64_t() const { return value_; }

 private:
  std::int64_t value_;
};

}  // namespace devsel::detail
