// Integer arithmetic.

#include "instructions/decode.hpp"
#include "instructions/lanewise.hpp"

namespace devsel::sim {
namespace {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

enum Half : unsigned { low, high, wide };

template <class T>
Bits product(T a, T b) {
  return static_cast<Bits>(a) * static_cast<Bits>(b);
}

template <class T>
Bits high_product(T a, T b, unsigned width) {
  using Wide = std::conditional_t<std::is_signed_v<T>, Int128, Uint128>;
  return static_cast<Bits>(Wide{a} * b >> width);
}

template <class T>
bool is_minus_one(T value) {
  return std::is_signed_v<T> && value == static_cast<T>(-1);
}

// A GPU never traps on division: by zero it gives an unspecified value, and overflow wraps.
template <class T>
Bits quotient(T a, T b) {
  if (b == 0) return ~Bits{0};
  return is_minus_one(b) ? -static_cast<Bits>(a) : static_cast<Bits>(a / b);
}

template <class T>
Bits remainder(T a, T b) {
  if (b == 0) return ~Bits{0};
  return is_minus_one(b) ? 0 : static_cast<Bits>(a % b);
}

Handler decode_multiply(Statement& statement, const Type& type) {
  const auto half = statement.take_one_of({"lo", "hi", "wide"});
  statement.require(half.has_value());

  if (statement.is("mul")) {
    if (half == low) return on_bits([](Inputs in) { return in.a * in.b; });
    if (half == wide) {
      return on_integers(type, [](auto a, auto b, Inputs) { return product(a, b); });
    }
    return on_integers(type,
                       [](auto a, auto b, Inputs in) { return high_product(a, b, in.width()); });
  }

  if (half == high) {
    return on_integers(
        type, [](auto a, auto b, Inputs in) { return high_product(a, b, in.width()) + in.c; });
  }
  if (half == low) return on_bits([](Inputs in) { return in.a * in.b + in.c; });
  return on_integers(type, [](auto a, auto b, Inputs in) { return product(a, b) + in.c; });
}

Handler decode_multiply_24(Statement& statement, const Type& type) {
  statement.require(statement.take("lo"));
  return on_integers(type, [](auto a, auto /*b*/, Inputs in) {
    using T = decltype(a);
    const Bits addend = in.instruction.source_count == 3 ? in.c : 0;
    return product(extend<T>(in.a, 24), extend<T>(in.b, 24)) + addend;
  });
}

// Carry chains: add.cc, addc, sub.cc, subc, mad.cc and madc.

enum CarryFlags : unsigned { reads_carry = 1, writes_carry = 2, subtracts = 4, takes_high = 8 };

Bits chained_product(const Instruction& instruction, Bits a, Bits b) {
  const Type& type = instruction.type;
  a = extend(a, type);
  b = extend(b, type);
  if ((instruction.variant & takes_high) == 0) return a * b;
  if (!type.is_signed()) return high_product(a, b, type.width);
  return high_product(static_cast<std::int64_t>(a), static_cast<std::int64_t>(b), type.width);
}

void add_with_carry(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const unsigned flags = instruction.variant;
  const unsigned width = instruction.type.width;

  for_each_lane(lanes, [&](unsigned lane) {
    Bits left = warp.read(instruction.sources[0])[lane];
    Bits right = warp.read(instruction.sources[1])[lane];
    if (instruction.source_count == 3) {
      left = chained_product(instruction, left, right);
      right = warp.read(instruction.sources[2])[lane];
    }

    const bool carry = (flags & reads_carry) != 0 && has_lane(warp.carry, lane);
    const Uint128 first = left & low_bits(width);
    const Uint128 second = Uint128{right & low_bits(width)} + (carry ? 1 : 0);
    const Uint128 total = (flags & subtracts) != 0 ? first - second : first + second;
    warp.write(instruction.results[0])[lane] = static_cast<Bits>(total);

    if ((flags & writes_carry) == 0) return;
    warp.carry &= ~(LaneMask{1} << lane);
    warp.carry |= static_cast<LaneMask>(total >> width & 1) << lane;
  });
}

Handler decode_carry_chain(Statement& statement, Instruction& instruction, bool sets_carry) {
  const std::string_view opcode = statement.opcode();
  if (opcode.ends_with('c')) instruction.variant |= reads_carry;
  if (sets_carry) instruction.variant |= writes_carry;
  if (opcode.starts_with("sub")) instruction.variant |= subtracts;
  if (statement.take_one_of({"lo", "hi"}) == high) instruction.variant |= takes_high;
  return add_with_carry;
}

Handler decode_arithmetic(Statement& statement, const Type& type) {
  if (statement.is("add")) return on_bits([](Inputs in) { return in.a + in.b; });
  if (statement.is("sub")) return on_bits([](Inputs in) { return in.a - in.b; });
  if (statement.is("neg")) return on_bits([](Inputs in) { return -in.a; });
  if (statement.is("mul") || statement.is("mad")) return decode_multiply(statement, type);
  if (statement.is("div")) {
    return on_integers(type, [](auto a, auto b, Inputs) { return quotient(a, b); });
  }
  if (statement.is("rem")) {
    return on_integers(type, [](auto a, auto b, Inputs) { return remainder(a, b); });
  }
  if (statement.is("min")) {
    return on_integers(type, [](auto a, auto b, Inputs) { return a < b ? a : b; });
  }
  if (statement.is("max")) {
    return on_integers(type, [](auto a, auto b, Inputs) { return a < b ? b : a; });
  }
  if (statement.is("abs")) {
    return on_bits([](Inputs in) { return (in.a >> (in.width() - 1) & 1) != 0 ? -in.a : in.a; });
  }
  if (statement.is("sad")) {
    return on_integers(
        type, [](auto a, auto b, Inputs in) { return in.c + (a < b ? in.b - in.a : in.a - in.b); });
  }
  return decode_multiply_24(statement, type);
}

}  // namespace

Handler decode_integer(Statement& statement, Instruction& instruction) {
  const bool reads_carry_flag = statement.is_one_of({"addc", "subc", "madc"});
  const bool is_arithmetic = statement.is_one_of({"add", "sub", "neg", "mul", "mad", "div", "rem",
                                                  "min", "max", "abs", "sad", "mul24", "mad24"});
  if ((!reads_carry_flag && !is_arithmetic) || statement.has_floating_type()) return nullptr;

  instruction.type = statement.take_type();
  const bool sets_carry = statement.take("cc");
  if (reads_carry_flag || sets_carry) return decode_carry_chain(statement, instruction, sets_carry);
  return decode_arithmetic(statement, instruction.type);
}

}  // namespace devsel::sim
