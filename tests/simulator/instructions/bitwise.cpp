// Logic, shifts and bit fields.

#include <algorithm>
#include <bit>

#include "instructions/decode.hpp"
#include "instructions/lanewise.hpp"

namespace devsel::sim {
namespace {

Bits low_word(Bits value) { return value & 0xFFFFFFFF; }

Bits unsigned_a(Inputs in) { return extend<Bits>(in.a, in.width()); }

/// The count in a `.clamp` or `.wrap` instruction, whose variant is 1 for the latter.
Bits limited_count(Bits count, Inputs in) {
  return in.instruction.variant == 1 ? count & 31 : std::min<Bits>(low_word(count), 32);
}

Bits shift_left(Bits value, Bits count) { return count >= 64 ? 0 : value << count; }

template <class T>
T shift_right(T value, Bits count) {
  return count >= 64 ? value >> 63 >> 1 : value >> count;
}

Bits reverse_bits(Inputs in) {
  Bits reversed = 0;
  for (unsigned bit = 0; bit < in.width(); ++bit) reversed = reversed << 1 | (in.a >> bit & 1);
  return reversed;
}

template <class T>
T extract_field(T value, Bits position, Bits length) {
  if (length == 0) return 0;
  const auto field = static_cast<Bits>(shift_right(value, position));
  return extend<T>(field, static_cast<unsigned>(std::min<Bits>(length, 64)));
}

Bits insert_field(Inputs in) {
  const Bits position = in.c & 0xFF;
  const Bits field = shift_left(low_bits(in.d & 0xFF), position);
  return (in.b & ~field) | (shift_left(in.a, position) & field);
}

/// The highest bit that differs from the sign; as a left shift if the variant is 1.
Bits find_highest_bit(Inputs in) {
  Bits value = extend(in.a, in.instruction.type);
  if (in.instruction.type.is_signed() && value >> 63 != 0) value = ~value;
  if (value == 0) return ~Bits{0};

  const auto position = static_cast<Bits>(63 - std::countl_zero(value));
  return in.instruction.variant == 1 ? in.width() - 1 - position : position;
}

Bits permute_bytes(Inputs in) {
  const Bits bytes = in.b << 32 | low_word(in.a);
  Bits result = 0;
  for (unsigned slot = 0; slot < 4; ++slot) {
    const Bits selector = in.c >> (4 * slot);
    Bits byte = bytes >> (8 * (selector & 7)) & 0xFF;
    if ((selector & 8) != 0) byte = byte >= 0x80 ? 0xFF : 0;
    result |= byte << (8 * slot);
  }
  return result;
}

Bits apply_truth_table(Inputs in) {
  Bits result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if ((in.d >> row & 1) == 0) continue;
    const auto pick = [row](Bits value, unsigned bit) { return (row & bit) != 0 ? value : ~value; };
    result |= pick(in.a, 4) & pick(in.b, 2) & pick(in.c, 1);
  }
  return result;
}

Handler decode_counted(Statement& statement, Instruction& instruction) {
  instruction.variant = statement.take_one_of({"clamp", "wrap"}) == 1 ? 1 : 0;

  if (statement.is("bmsk")) {
    return on_bits(
        [](Inputs in) { return low_bits(limited_count(in.b, in)) << limited_count(in.a, in); });
  }
  if (statement.is("szext")) {
    return on_integers(instruction.type, [](auto a, auto /*b*/, Inputs in) {
      return extract_field(a, 0, limited_count(in.b, in));
    });
  }
  if (statement.take_one_of({"l", "r"}) == 0) {
    return on_bits(
        [](Inputs in) { return (in.b << 32 | low_word(in.a)) << limited_count(in.c, in) >> 32; });
  }
  return on_bits(
      [](Inputs in) { return (in.b << 32 | low_word(in.a)) >> limited_count(in.c, in); });
}

Handler bitwise_handler(Statement& statement, Instruction& instruction) {
  if (statement.is("and")) return on_bits([](Inputs in) { return in.a & in.b; });
  if (statement.is("or")) return on_bits([](Inputs in) { return in.a | in.b; });
  if (statement.is("xor")) return on_bits([](Inputs in) { return in.a ^ in.b; });
  if (statement.is("not")) return on_bits([](Inputs in) { return ~in.a; });
  if (statement.is("cnot")) return on_bits([](Inputs in) { return unsigned_a(in) == 0; });
  if (statement.is("lop3")) return on_bits([](Inputs in) { return apply_truth_table(in); });
  if (statement.is("prmt")) return on_bits([](Inputs in) { return permute_bytes(in); });
  if (statement.is("brev")) return on_bits([](Inputs in) { return reverse_bits(in); });
  if (statement.is("bfi")) return on_bits([](Inputs in) { return insert_field(in); });
  if (statement.is("popc")) return on_bits([](Inputs in) { return std::popcount(unsigned_a(in)); });
  if (statement.is("clz")) {
    return on_bits(
        [](Inputs in) { return in.width() - static_cast<Bits>(std::bit_width(unsigned_a(in))); });
  }
  if (statement.is("shl")) {
    return on_bits([](Inputs in) { return shift_left(in.a, low_word(in.b)); });
  }
  if (statement.is("shr")) {
    return on_integers(instruction.type, [](auto a, auto /*b*/, Inputs in) {
      return shift_right(a, low_word(in.b));
    });
  }
  if (statement.is("bfe")) {
    return on_integers(instruction.type, [](auto a, auto /*b*/, Inputs in) {
      return extract_field(a, in.b & 0xFF, in.c & 0xFF);
    });
  }
  if (statement.is("bfind")) {
    instruction.variant = statement.take("shiftamt") ? 1 : 0;
    return on_bits([](Inputs in) { return find_highest_bit(in); });
  }
  return decode_counted(statement, instruction);
}

}  // namespace

Handler decode_bitwise(Statement& statement, Instruction& instruction) {
  if (!statement.is_one_of({"and", "or", "xor", "not", "cnot", "lop3", "prmt", "brev", "bfi",
                            "popc", "clz", "shl", "shr", "bfe", "bfind", "bmsk", "szext", "shf"})) {
    return nullptr;
  }

  instruction.type = statement.take_type();
  return bitwise_handler(statement, instruction);
}

}  // namespace devsel::sim
