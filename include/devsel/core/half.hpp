#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <devsel/core/config.hpp>

// The two 16-bit float types. Each converts to float exactly. As in PyTorch, other numbers convert
// to them through float, rounding to nearest with ties to even.

namespace devsel {
namespace detail::float_bits {

inline constexpr std::uint32_t sign = 0x8000'0000;
inline constexpr std::uint32_t infinity = 0x7F80'0000;

DEVSEL_HOST_DEVICE std::uint32_t of(float x) { return __builtin_bit_cast(std::uint32_t, x); }
DEVSEL_HOST_DEVICE float value(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }

/// Drops the low `count` bits, rounding ties to even. A carry out of the fraction increments the
/// exponent.
DEVSEL_HOST_DEVICE std::uint32_t shift_right_rounded(std::uint32_t bits, int count) {
  const std::uint32_t is_odd = (bits >> count) & 1;
  return (bits + (1U << (count - 1)) - 1 + is_odd) >> count;
}

/// `condition ? yes : no`, computed with a mask, since GCC moves float arithmetic into the branches
/// of `?:` and then does not vectorise the loop.
DEVSEL_HOST_DEVICE std::uint32_t choose(bool condition, std::uint32_t yes, std::uint32_t no) {
  const std::uint32_t mask = 0 - static_cast<std::uint32_t>(condition);
  return (yes & mask) | (no & ~mask);
}

}  // namespace detail::float_bits

/// IEEE 754's binary16, or `torch.float16`: 11 significant bits, up to 65504.
class Half {
 public:
  Half() = default;

  template <class T>
    requires std::is_arithmetic_v<T>
  DEVSEL_HOST_DEVICE Half(T x) : bits_{narrowed(static_cast<float>(x))} {}

  DEVSEL_HOST_DEVICE operator float() const {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits_));
    return value;
#else
    namespace wide = detail::float_bits;
    const std::uint32_t magnitude = bits_ & 0x7FFFU;

    const float subnormal = wide::value(wide::of(subnormal_base) + magnitude) - subnormal_base;
    const std::uint32_t normal = (magnitude << extra_bits) + bias_difference;
    const std::uint32_t large = normal | (magnitude < infinity ? 0 : wide::infinity);
    return wide::value(((bits_ & 0x8000U) << 16) |
                       wide::choose(magnitude < least_normal, wide::of(subnormal), large));
#endif
  }

 private:
  static constexpr int extra_bits = 13;  ///< The fraction bits that a float has and a Half lacks.
  static constexpr std::uint32_t bias_difference = (127 - 15) << 23;
  static constexpr std::uint32_t least_normal = 0x0400;
  static constexpr std::uint32_t infinity = 0x7C00;
  static constexpr std::uint32_t quiet_nan = 0x7E00;

  /// Floats just above this are 2^-24 apart, as subnormal halves are.
  static constexpr float subnormal_base = 0.5F;

  DEVSEL_HOST_DEVICE static std::uint16_t narrowed(float x) {
#ifdef __CUDA_ARCH__
    std::uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
#else
    namespace wide = detail::float_bits;
    const std::uint32_t magnitude = wide::of(x) & ~wide::sign;

    const std::uint32_t subnormal =
        wide::of(wide::value(magnitude) + subnormal_base) - wide::of(subnormal_base);
    const std::uint32_t normal = wide::shift_right_rounded(magnitude - bias_difference, extra_bits);
    const bool is_subnormal = magnitude < (least_normal << extra_bits) + bias_difference;

    std::uint32_t bits = wide::choose(normal < infinity, normal, infinity);
    bits = wide::choose(is_subnormal, subnormal, bits);
    bits = wide::choose(magnitude > wide::infinity, quiet_nan, bits);
    return static_cast<std::uint16_t>(((wide::of(x) & wide::sign) >> 16) | bits);
#endif
  }

  std::uint16_t bits_;
};

/// The upper half of a float, or `torch.bfloat16`: 8 significant bits, with float's range.
class BFloat16 {
 public:
  BFloat16() = default;

  template <class T>
    requires std::is_arithmetic_v<T>
  DEVSEL_HOST_DEVICE BFloat16(T x) : bits_{narrowed(static_cast<float>(x))} {}

  DEVSEL_HOST_DEVICE operator float() const {
    return detail::float_bits::value(std::uint32_t{bits_} << 16);
  }

 private:
  static constexpr std::uint32_t quiet_nan = 0x7FC0;

  DEVSEL_HOST_DEVICE static std::uint16_t narrowed(float x) {
    namespace wide = detail::float_bits;
    const bool is_nan = (wide::of(x) & ~wide::sign) > wide::infinity;
    return static_cast<std::uint16_t>(
        wide::choose(is_nan, quiet_nan, wide::shift_right_rounded(wide::of(x), 16)));
  }

  std::uint16_t bits_;
};

/// One of the two 16-bit float types.
template <class T>
concept HalfPrecision = std::same_as<T, Half> || std::same_as<T, BFloat16>;

namespace detail {

/// The limits of a 16-bit float type with `Digits` significant bits.
template <HalfPrecision T, int Digits>
struct HalfLimits : std::numeric_limits<float> {
  static constexpr int digits = Digits;
  static constexpr int digits10 = (Digits - 1) * 3 / 10;
  static constexpr int max_digits10 = 2 + (Digits * 3 / 10);
  static constexpr int max_exponent = 1 << (15 - Digits);
  static constexpr int min_exponent = 3 - max_exponent;
  static constexpr int max_exponent10 = max_exponent * 3 / 10;
  static constexpr int min_exponent10 = (min_exponent - 1) * 3 / 10;
  static constexpr bool is_iec559 = std::same_as<T, Half>;

  static constexpr T denorm_min() { return with_bits(1); }
  static constexpr T min() { return with_bits(octave); }
  static constexpr T epsilon() { return with_bits((max_exponent - Digits) * octave); }
  static constexpr T round_error() { return with_bits((max_exponent - 2) * octave); }
  static constexpr T max() { return with_bits(beyond - 1); }
  static constexpr T lowest() { return with_bits(0x8000 | (beyond - 1)); }
  static constexpr T infinity() { return with_bits(beyond); }
  // NOLINTBEGIN(readability-identifier-naming)
  static constexpr T quiet_NaN() { return with_bits(beyond | (octave / 2)); }
  static constexpr T signaling_NaN() { return with_bits(beyond | 1); }
  // NOLINTEND(readability-identifier-naming)

 private:
  static constexpr int octave = 1 << (Digits - 1);  ///< The lowest bit of the exponent.
  static constexpr int beyond = 0x8000 - octave;

  static constexpr T with_bits(int bits) {
    return __builtin_bit_cast(T, static_cast<std::uint16_t>(bits));
  }
};

}  // namespace detail
}  // namespace devsel

template <>
struct std::numeric_limits<devsel::Half> : devsel::detail::HalfLimits<devsel::Half, 11> {};
template <>
struct std::numeric_limits<devsel::BFloat16> : devsel::detail::HalfLimits<devsel::BFloat16, 8> {};
