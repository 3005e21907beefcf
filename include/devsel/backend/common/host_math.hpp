#pragma once

// exp, log, tanh, erf and the normal CDF for float on the host. A call into libm stops a loop from
// vectorising; these are straight-line arithmetic, in which every `?:` becomes a blend.
//
// The error bounds hold for every float, with or without FMA, subnormal arguments and results
// included. NaN, infinities and signed zeros give what libm gives; errno is never set.
// The polynomials are minimax fits of the error in the final result.

#include <cstdint>

#include <devsel/core/config.hpp>

namespace devsel::detail::math::host {

inline constexpr int fraction_bits = 23;
inline constexpr std::int32_t exponent_bias = 127;

// ln 2 in two parts. The first is short enough for its product with any exponent to be exact.
inline constexpr float ln2_high = 0x1.62e4p-1F;
inline constexpr float ln2_low = 0x1.7f7d1cp-20F;

DEVSEL_ALWAYS_INLINE std::uint32_t to_bits(float x) { return __builtin_bit_cast(std::uint32_t, x); }
DEVSEL_ALWAYS_INLINE float from_bits(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }

/// For n from -126 to 127. For 128 it is infinity.
DEVSEL_ALWAYS_INLINE float power_of_two(std::int32_t n) {
  return from_bits((static_cast<std::uint32_t>(n) + exponent_bias) << fraction_bits);
}

/// Requires |x| <= 2^22. Floats near `rounder` are 1 apart, so adding it rounds x to an integer,
/// which is left in the low bits of the sum.
DEVSEL_ALWAYS_INLINE std::int32_t nearest_integer(float x) {
  constexpr float rounder = 0x1.8p23F;
  return static_cast<std::int32_t>(to_bits(x + rounder) - to_bits(rounder));
}

/// c0 + c1 x + c2 x^2 + ...
template <class... Floats>
DEVSEL_ALWAYS_INLINE float polynomial([[maybe_unused]] float x, float c0, Floats... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return c0;
  } else {
    return c0 + x * polynomial(x, rest...);
  }
}

/// e^x as fraction * 2^exponent.
struct Exponential {
  float fraction;
  std::int32_t exponent;
};

DEVSEL_ALWAYS_INLINE Exponential split_exp(float x) {
  constexpr float inverse_ln2 = 1.44269504F;
  const std::int32_t n = nearest_integer(x * inverse_ln2);

  const float r = (x - static_cast<float>(n) * ln2_high) - static_cast<float>(n) * ln2_low;
  const float tail =
      polynomial(r, 4.9999994e-1F, 1.6666521e-1F, 4.166827e-2F, 8.36868e-3F, 1.3820437e-3F);
  return {1 + (r + r * r * tail), n};
}

/// exp without range checks. x must be NaN or have |x| <= 87, where the result is a normal number.
DEVSEL_ALWAYS_INLINE float exp_unchecked(float x) {
  const Exponential e = split_exp(x);
  return e.fraction * power_of_two(e.exponent);
}

/// Within 1.1 ulp.
DEVSEL_ALWAYS_INLINE float exp(float x) {
  // Underflowing to zero is slow on some CPUs, and a masked softmax has many inputs of -inf.
  const bool vanishes = x < -104;
  const float bounded = x > 89 ? 89 : x;
  const Exponential e = split_exp(vanishes ? 0 : bounded);

  // Scale in two steps: 2^exponent may be out of range, but 2^(exponent / 2) is not.
  const std::int32_t half = e.exponent >> 1;
  const float result = e.fraction * power_of_two(half) * power_of_two(e.exponent - half);
  return vanishes ? 0 : result;
}

/// 1 / (1 + exp(-x)). Where that is under 4e-39, it is 0, since the exponential's scale is
/// infinite.
DEVSEL_ALWAYS_INLINE float logistic(float x) {
  const float at_most = 87 < x ? 87 : x;
  const Exponential e = split_exp(-(at_most < -89 ? -89 : at_most));
  return 1 / (1 + (e.fraction * power_of_two(e.exponent)));
}

/// Within 1 ulp.
DEVSEL_ALWAYS_INLINE float log(float x) {
  const bool is_subnormal = x < 0x1p-126F;
  const std::uint32_t bits = to_bits(is_subnormal ? x * 0x1p23F : x);

  // x = (1 + f) * 2^n, with 1 + f between the square roots of 1/2 and 2.
  const std::int32_t exponent =
      static_cast<std::int32_t>(bits - to_bits(0.70710678F)) >> fraction_bits;
  const float f = from_bits(bits - (static_cast<std::uint32_t>(exponent) << fraction_bits)) - 1;
  const float n = static_cast<float>(exponent) - (is_subnormal ? 23.0F : 0.0F);

  const float tail = polynomial(f, 3.333333e-1F, -2.500082e-1F, 2.0001242e-1F, -1.6623409e-1F,
                                1.420158e-1F, -1.315961e-1F, 1.2762217e-1F, -7.636439e-2F);
  const float correction = f * f * (f * tail - 0.5F) + n * ln2_low;
  const float result = n * ln2_high + (f + correction);

  const float of_non_positive = x == 0 ? -__builtin_inff() : __builtin_nanf("");
  const float of_finite = x > 0 ? result : of_non_positive;
  return x == __builtin_inff() ? x : of_finite;
}

/// Within 1.5 ulp.
DEVSEL_ALWAYS_INLINE float tanh(float x) {
  const float size = __builtin_fabsf(x);
  const float square = x * x;

  // The closed form suffers from cancellation near zero, and rounds to 1 well before |x| = 10.
  const float tail = polynomial(square, -3.333328e-1F, 1.3331406e-1F, -5.3736515e-2F, 2.0628167e-2F,
                                -5.692296e-3F);
  const float near_zero = size + size * square * tail;
  const float far_out = 1 - 2 / (exp_unchecked(2 * (size > 10 ? 10 : size)) + 1);
  return __builtin_copysignf(size < 0.625F ? near_zero : far_out, x);
}

/// Within 1.5 ulp.
DEVSEL_ALWAYS_INLINE float erf(float x) {
  const float size = __builtin_fabsf(x);

  const float tail = polynomial(x * x, 1.2837917e-1F, -3.7612626e-1F, 1.1283579e-1F, -2.6853347e-2F,
                                5.187162e-3F, -7.997853e-4F, 7.806903e-5F);
  const float near_zero = size + size * tail;

  // log(1 - erf x) is close to a parabola. From 4 on, erf rounds to 1.
  const float log_complement =
      polynomial((size > 4 ? 4 : size) - 1, -1.8496056F, -2.63896F, -8.432181e-1F, -4.104715e-2F,
                 9.046319e-3F, -1.1569681e-3F);
  const float far_out = 1 - exp_unchecked(log_complement);
  return __builtin_copysignf(size < 1 ? near_zero : far_out, x);
}

/// Within 1.5e-7, in half the operations that using erf would take. The result is 0 below -6.
DEVSEL_ALWAYS_INLINE float normal_cdf(float x) {
  const bool is_far_out = __builtin_fabsf(x) > 6;
  const float size = is_far_out ? 6 : __builtin_fabsf(x);
  const float log2_tail =
      polynomial(size, -1.0F, -1.15110737F, -4.59183124e-1F, -5.25891024e-2F, 7.21863166e-3F,
                 -2.69524354e-4F, -1.26350799e-4F, 2.58753982e-5F, -1.64027406e-6F);

  const std::int32_t exponent = nearest_integer(log2_tail);
  const auto whole = static_cast<float>(exponent);
  const float fraction = polynomial(log2_tail - whole, 1.0F, 6.93146978e-1F, 2.4022242e-1F,
                                    5.55073376e-2F, 9.671518e-3F, 1.32647425e-3F);

  const float tail = is_far_out ? 0 : fraction * power_of_two(exponent);
  return x < 0 ? tail : 1 - tail;
}

}  // namespace devsel::detail::math::host
