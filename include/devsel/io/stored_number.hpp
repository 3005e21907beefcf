#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

#include <devsel/core/dtype.hpp>
#include <devsel/io/input_file.hpp>
#include <devsel/kernels/math.hpp>

// Numbers as files store them, and their conversion to a tensor's type.

namespace devsel::detail::io {

/// An IEEE 754 half.
struct StoredHalf {
  std::uint16_t bits;
};

/// The number that a stored one stands for.
template <class Stored>
Stored widened(Stored stored) {
  return stored;
}

inline float widened(StoredHalf half) {
  const std::uint32_t magnitude = half.bits & 0x7FFFU;
  const std::uint32_t sign = (half.bits & 0x8000U) << 16;
  if (magnitude >= 0x7C00) return std::bit_cast<float>(sign | 0x7F800000 | (magnitude << 13));
  if (magnitude < 0x0400) return static_cast<float>(magnitude) * (sign == 0 ? 0x1p-24F : -0x1p-24F);

  constexpr std::uint32_t bias_difference = (127 - 15) << 23;
  return std::bit_cast<float>(sign | ((magnitude << 13) + bias_difference));
}

template <class Stored>
Stored from_bytes(const char* first, std::endian order) {
  std::array<char, sizeof(Stored)> bytes{};
  std::copy_n(first, sizeof(Stored), bytes.begin());
  if (order != std::endian::native) std::reverse(bytes.begin(), bytes.end());
  return std::bit_cast<Stored>(bytes);
}

/// One float type may round to another. Any other conversion must keep the value.
template <class T, class From>
bool can_hold(From value) {
  if constexpr (std::floating_point<T> && std::floating_point<From>) {
    return true;
  } else if constexpr (std::floating_point<T>) {
    const auto rounded = static_cast<T>(value);
    return can_hold<From>(rounded) && static_cast<From>(rounded) == value;
  } else if constexpr (std::floating_point<From>) {
    // A power of two is exact in any float, as the largest integer is not.
    constexpr From limit =
        2 * static_cast<From>(std::uint64_t{1} << (std::numeric_limits<T>::digits - 1));
    return value >= static_cast<From>(math::lowest<T>) && value < limit &&
           math::trunc(value) == value;
  } else if constexpr (std::same_as<T, bool>) {
    return value == 0 || value == 1;
  } else {
    return std::in_range<T>(value);
  }
}

/// Converts whole elements, and returns the end of what it wrote.
template <class Stored, class T>
T* decode(std::string_view bytes, std::endian order, T* out, const InputFile& file) {
  if constexpr (std::same_as<Stored, std::uint8_t> && Number<T>) {
    // Images are of this type, which has no byte order and fits in all others.
    return std::copy_n(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), out);
  } else {
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Stored)) {
      const auto value = widened(from_bytes<Stored>(&bytes[offset], order));
      if (!can_hold<T>(value)) {
        file.reject("it holds {}, which {} cannot; load it as {}", +value, dtype_of<T>,
                    can_hold<double>(value) ? "double" : "int64 if it fits that");
      }
      *out++ = static_cast<T>(value);  // NOLINT(bugprone-signed-char-misuse): it is a number.
    }
    return out;
  }
}

}  // namespace devsel::detail::io
