#include "instructions/float_format.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

namespace devsel::sim {
namespace {

constexpr Bits half_sign = 0x8000;
constexpr Bits half_nan = 0x7FFF;

struct Format {
  int fraction_bits;
  int min_exponent;

  explicit Format(const Type& type) {
    const bool is_bfloat = type.kind == TypeKind::bfloat;
    fraction_bits = is_bfloat ? 7 : 10;
    min_exponent = is_bfloat ? -126 : -14;
  }

  Bits infinity() const { return half_nan >> fraction_bits << fraction_bits; }
};

double unpack_half(Bits bits, Format format) {
  const Bits magnitude = bits & half_nan;
  if (magnitude > format.infinity()) return std::numeric_limits<double>::quiet_NaN();

  // Subnormals have the exponent of the smallest normal numbers, and no implicit bit.
  const Bits steps = std::max<Bits>(magnitude >> format.fraction_bits, 1) - 1;
  const auto significand = static_cast<double>(magnitude - (steps << format.fraction_bits));
  const int exponent = format.min_exponent + static_cast<int>(steps) - format.fraction_bits;
  const double value =
      magnitude == format.infinity() ? HUGE_VAL : std::ldexp(significand, exponent);
  return (bits & half_sign) != 0 ? -value : value;
}

Bits pack_half(double value, Format format, Rounding rounding) {
  if (std::isnan(value)) return half_nan;
  const Bits sign = std::signbit(value) ? half_sign : 0;
  if (std::isinf(value)) return sign | format.infinity();

  // The significand's implicit bit, and any carry from rounding it, add into the exponent field.
  const int exponent = std::max(std::ilogb(value), format.min_exponent);
  const double scaled = std::ldexp(value, format.fraction_bits - exponent);
  const auto significand = static_cast<Bits>(std::fabs(round_to_integer(scaled, rounding)));
  const auto steps = static_cast<Bits>(exponent - format.min_exponent);
  const Bits magnitude = (steps << format.fraction_bits) + significand;

  const Rounding outwards = sign != 0 ? Rounding::down : Rounding::up;
  const bool may_overflow = rounding == Rounding::nearest || rounding == outwards;
  return sign | std::min(magnitude, format.infinity() - (may_overflow ? 0 : 1));
}

template <class T>
Bits pack_native(long double value, Rounding rounding) {
  // Volatile keeps the conversion between the two changes of mode.
  const RoundingScope scope(rounding);
  const volatile long double exact = value;
  const volatile T rounded = static_cast<T>(exact);
  return to_bits(rounded);
}

Bits flush_subnormal(Bits bits, const Type& type) {
  const Bits sign = Bits{1} << (type.width - 1);
  Bits exponent = type.width == 32 ? 0x7F800000 : 0x7FF0000000000000;
  if (type.is_half()) exponent = Format(type).infinity();
  return (bits & exponent) == 0 ? bits & sign : bits;
}

}  // namespace

double unpack_float(Bits bits, const Type& type, bool flush_subnormals) {
  if (flush_subnormals) bits = flush_subnormal(bits, type);
  if (type.is_half()) return unpack_half(bits, Format(type));
  return type.width == 32 ? float_from_bits<float>(bits) : float_from_bits<double>(bits);
}

Bits pack_float(long double value, const Instruction& instruction) {
  if (instruction.saturate) value = value > 0 ? std::min(value, 1.0L) : 0;
  if (instruction.relu && value < 0) value = 0;

  const Type& type = instruction.type;
  Bits bits = 0;
  if (type.is_half()) {
    bits = pack_half(static_cast<double>(value), Format(type), instruction.rounding);
  } else if (type.width == 32) {
    bits = pack_native<float>(value, instruction.rounding);
  } else {
    bits = pack_native<double>(value, instruction.rounding);
  }
  return instruction.flush_subnormals ? flush_subnormal(bits, type) : bits;
}

double round_to_integer(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::zero: return std::trunc(value);
    case Rounding::down: return std::floor(value);
    case Rounding::up: return std::ceil(value);
    case Rounding::nearest: break;
  }
  return std::nearbyint(value);
}

void take_float_modifiers(Statement& statement, Instruction& instruction) {
  const auto rounding = statement.take_one_of({"rn", "rz", "rm", "rp"});
  instruction.rounding = static_cast<Rounding>(rounding.value_or(0));
  instruction.flush_subnormals = statement.take("ftz");
  instruction.saturate = statement.take("sat");
  instruction.relu = statement.take("relu");
}

RoundingScope::RoundingScope(Rounding rounding) : rounding_(rounding) {
  constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  if (rounding_ != Rounding::nearest) std::fesetround(modes[static_cast<int>(rounding_)]);
}

RoundingScope::~RoundingScope() {
  if (rounding_ != Rounding::nearest) std::fesetround(FE_TONEAREST);
}

}  // namespace devsel::sim
