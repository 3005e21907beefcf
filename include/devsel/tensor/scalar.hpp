#pragma once

#include <concepts>
#include <limits>
#include <type_traits>
#include <utility>

#include <devsel/core/dtype.hpp>
#include <devsel/core/format.hpp>

namespace devsel::detail {

template <class T>
concept Arithmetic = std::is_arithmetic_v<T> || HalfPrecision<T>;

/// A scalar that an integer may not be able to hold.
template <class T>
concept Fractional = std::floating_point<T> || HalfPrecision<T>;

template <std::integral T, std::integral Value>
constexpr bool fits_in(Value value) {
  // The plus signs promote bool and char, which cmp_equal refuses.
  return std::cmp_equal(+static_cast<T>(value), +value);
}

/// Converts a scalar argument to the element type. It is an error if an integer T would truncate or
/// wrap the value.
template <class T, class Value>
T scalar_as([[maybe_unused]] const char* op, const Value& value) {
  static_assert(!std::integral<T> || !Fractional<Value>,
                "devsel: an integer tensor cannot hold a fractional value");
  if constexpr (std::integral<T> && std::integral<Value>) {
    if (!fits_in<T>(value)) {
      fail<Error>("{}: the scalar {} does not fit in {}", op, +value, dtype_of<T>);
    }
  }
  return static_cast<T>(value);
}

/// Converts for `item<U>()`. A float is truncated, and a value that U cannot hold is an error.
template <class U, class T>
U item_as(T value) {
  if constexpr (std::integral<U> && !std::same_as<U, bool>) {
    bool fits = false;
    if constexpr (std::integral<T>) {
      fits = fits_in<U>(value);
    } else {
      constexpr auto half = (std::numeric_limits<U>::max() / 2) + 1;
      const T beyond = 2 * static_cast<T>(half);
      fits = value < beyond && (std::is_signed_v<U> ? value >= -beyond : value > -1);
    }
    if (!fits)
      fail<Error>("item: the value {} does not fit in the type that was asked for", +value);
  }
  return static_cast<U>(value);
}

}  // namespace devsel::detail
