#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <devsel/backend/common/math.hpp>
#include <devsel/core/byte_size.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/io/common/input_file.hpp>

// Numbers as files store them, and their conversion to a tensor's type.

namespace devsel::detail::io {

template <class Stored>
Stored from_bytes(const char* first, std::endian order) {
  std::array<char, sizeof(Stored)> bytes{};
  std::copy_n(first, sizeof(Stored), bytes.begin());
  if (order != std::endian::native) std::reverse(bytes.begin(), bytes.end());
  return std::bit_cast<Stored>(bytes);
}

/// One float type may round to another, but not overflow. Any other conversion must keep the value.
template <class T, class From>
bool can_hold(From value) {
  if constexpr (!std::integral<T> && std::floating_point<From>) {
    return !math::is_finite(value) || math::is_finite(compute_t<T>{static_cast<T>(value)});
  } else if constexpr (!std::integral<T>) {
    const auto rounded = compute_t<T>{static_cast<T>(value)};
    return can_hold<From>(rounded) && static_cast<From>(rounded) == value;
  } else if constexpr (std::floating_point<From>) {
    // The bound is a power of two, which a float holds exactly, unlike the largest integer.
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
    // A fast path for image bytes, which need no byte swap and no range check.
    return std::copy_n(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), out);
  } else {
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Stored)) {
      const auto value = compute_t<Stored>{from_bytes<Stored>(&bytes[offset], order)};
      if (!can_hold<T>(value)) {
        file.reject("it holds {}, which {} cannot; load it as {}", +value, dtype_of<T>,
                    can_hold<double>(value) ? "double" : "int64 if it fits that");
      }
      *out++ = static_cast<T>(value);  // NOLINT(bugprone-signed-char-misuse): it is a number.
    }
    return out;
  }
}

/// Fills `out` with the numbers from `offset` on, using at most 1 MiB of extra memory.
template <class Stored, class T>
void read_numbers(const InputFile& file, std::size_t offset, std::endian order, std::span<T> out) {
  if (std::same_as<Stored, T> && order == std::endian::native) {
    return file.read(offset, std::as_writable_bytes(out));
  }

  const std::size_t size = out.size() * sizeof(Stored);
  std::string chunk;
  T* next = out.data();
  for (std::size_t done = 0; done < size; done += chunk.size()) {
    chunk.resize(std::min(mib, size - done));
    file.read(offset + done, std::as_writable_bytes(std::span{chunk}));
    next = decode<Stored>(chunk, order, next, file);
  }
}

}  // namespace devsel::detail::io
