// cvt, between every pair of integer and floating-point types.

#include <algorithm>
#include <cmath>

#include "instructions/decode.hpp"
#include "instructions/float_format.hpp"
#include "instructions/lanewise.hpp"

namespace devsel::sim {
namespace {

constexpr unsigned flushes_source = 1;

long double integer_value(Bits bits, const Type& type) {
  const Bits extended = extend(bits, type);
  if (type.is_signed()) return static_cast<long double>(static_cast<std::int64_t>(extended));
  return static_cast<long double>(extended);
}

Bits saturate_to(long double value, const Type& type) {
  const auto highest = static_cast<long double>(low_bits(type.width - (type.is_signed() ? 1 : 0)));
  if (!type.is_signed()) return static_cast<Bits>(std::clamp(value, 0.0L, highest));
  return static_cast<Bits>(static_cast<std::int64_t>(std::clamp(value, -highest - 1, highest)));
}

double source_float(Bits bits, const Instruction& instruction) {
  return unpack_float(bits, instruction.source_type, instruction.variant == flushes_source);
}

Bits float_to_integer(Inputs in) {
  const Type& to = in.instruction.type;
  const double value = source_float(in.a, in.instruction);
  if (!std::isnan(value)) return saturate_to(round_to_integer(value, in.instruction.rounding), to);

  const bool gives_top_bit = to.width == 64 || in.instruction.source_type.width == 64;
  return gives_top_bit ? extend(Bits{1} << (to.width - 1), to) : 0;
}

Bits float_to_float(Bits bits, const Instruction& instruction) {
  return pack_float(source_float(bits, instruction), instruction);
}

Bits float_to_whole_float(Inputs in) {
  const double value = source_float(in.a, in.instruction);
  return pack_float(round_to_integer(value, in.instruction.rounding), in.instruction);
}

Handler decode_from_integer(const Instruction& instruction) {
  if (instruction.type.is_floating()) {
    return on_bits([](Inputs in) {
      return pack_float(integer_value(in.a, in.instruction.source_type), in.instruction);
    });
  }
  if (instruction.saturate) {
    return on_bits([](Inputs in) {
      return saturate_to(integer_value(in.a, in.instruction.source_type), in.instruction.type);
    });
  }
  if (instruction.type.width == 64) {
    return on_bits([](Inputs in) { return extend(in.a, in.instruction.source_type); });
  }

  // The destination register may be wider than its type, so the result is extended too.
  return on_bits([](Inputs in) {
    return extend(extend(in.a, in.instruction.source_type), in.instruction.type);
  });
}

Handler decode_from_float(Statement& statement, Instruction& instruction) {
  const auto to_whole = statement.take_one_of({"rni", "rzi", "rmi", "rpi"});
  if (to_whole) instruction.rounding = static_cast<Rounding>(*to_whole);

  if (!instruction.type.is_floating()) {
    return on_bits([](Inputs in) { return float_to_integer(in); });
  }
  if (to_whole) return on_bits([](Inputs in) { return float_to_whole_float(in); });
  if (instruction.type.elements == 2) {
    return on_bits([](Inputs in) {
      return float_to_float(in.a, in.instruction) << 16 | float_to_float(in.b, in.instruction);
    });
  }
  return on_bits([](Inputs in) { return float_to_float(in.a, in.instruction); });
}

}  // namespace

Handler decode_conversion(Statement& statement, Instruction& instruction) {
  if (!statement.is("cvt")) return nullptr;

  instruction.type = statement.take_type();
  instruction.source_type = statement.take_type();
  take_float_modifiers(statement, instruction);

  // In a conversion, .ftz applies only to a side that is in single precision.
  const bool flushes = instruction.flush_subnormals;
  if (flushes && instruction.source_type.width == 32) instruction.variant = flushes_source;
  instruction.flush_subnormals = flushes && instruction.type.width == 32;

  if (instruction.source_type.is_floating()) return decode_from_float(statement, instruction);
  return decode_from_integer(instruction);
}

}  // namespace devsel::sim
