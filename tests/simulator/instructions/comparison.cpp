// setp, set, selp and testp.

#include <cmath>

#include "instructions/decode.hpp"
#include "instructions/float_format.hpp"
#include "instructions/lanewise.hpp"

namespace devsel::sim {
namespace {

// Two values stand in exactly one relation, and a comparison is the set of those that it accepts.
// That set is the low four bits of the variant, and the `Combination` lies above it.
enum Relation : unsigned { less = 1, equal = 2, greater = 4, unordered = 8 };
enum class Combination { none, with_and, with_or, with_xor };
constexpr unsigned combination_shift = 4;

constexpr struct {
  std::string_view name;
  unsigned relations;
} comparisons[] = {
    {"eq", equal},
    {"ne", less | greater},
    {"lt", less},
    {"le", less | equal},
    {"gt", greater},
    {"ge", greater | equal},
    {"lo", less},
    {"ls", less | equal},
    {"hi", greater},
    {"hs", greater | equal},
    {"equ", unordered | equal},
    {"neu", unordered | less | greater},
    {"ltu", unordered | less},
    {"leu", unordered | less | equal},
    {"gtu", unordered | greater},
    {"geu", unordered | greater | equal},
    {"num", less | equal | greater},
    {"nan", unordered},
};

template <class T>
bool holds(T a, T b, const Instruction& instruction) {
  unsigned relation = (a < b ? less : 0U) | (a == b ? equal : 0U) | (a > b ? greater : 0U);
  if (std::is_floating_point_v<T> && relation == 0) relation = unordered;
  return (instruction.variant & relation) != 0;
}

/// Compares one element of the first two sources, of whatever type.
bool compare(const Warp& warp, const Instruction& instruction, unsigned lane, unsigned element) {
  const Type& type = instruction.source_type;
  const Bits a = warp.read(instruction.sources[0])[lane] >> (element * type.width);
  const Bits b = warp.read(instruction.sources[1])[lane] >> (element * type.width);

  if (type.is_floating()) {
    const bool flush = instruction.flush_subnormals;
    return holds(unpack_float(a, type, flush), unpack_float(b, type, flush), instruction);
  }
  if (!type.is_signed()) return holds(extend(a, type), extend(b, type), instruction);
  return holds(extend<std::int64_t>(a, type.width), extend<std::int64_t>(b, type.width),
               instruction);
}

bool combine(bool outcome, const Warp& warp, const Instruction& instruction, unsigned lane) {
  switch (static_cast<Combination>(instruction.variant >> combination_shift)) {
    case Combination::with_and: return outcome && warp.test(instruction.sources[2], lane);
    case Combination::with_or: return outcome || warp.test(instruction.sources[2], lane);
    case Combination::with_xor: return outcome != warp.test(instruction.sources[2], lane);
    case Combination::none: break;
  }
  return outcome;
}

void set_predicates(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const bool is_pair = instruction.source_type.elements == 2;
  for_each_lane(lanes, [&](unsigned lane) {
    const bool first = compare(warp, instruction, lane, 0);
    const bool second = is_pair ? compare(warp, instruction, lane, 1) : !first;
    const bool p = combine(first, warp, instruction, lane);
    const bool q = combine(second, warp, instruction, lane);
    warp.write(instruction.results[0])[lane] = p ? 1 : 0;
    warp.write(instruction.results[1])[lane] = q ? 1 : 0;
  });
}

void set_value(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const unsigned elements = instruction.source_type.elements;
  const unsigned width = instruction.type.bytes() * 8 / elements;
  const Bits truth = instruction.type.is_floating() ? pack_float(1, instruction) : low_bits(width);

  for_each_lane(lanes, [&](unsigned lane) {
    Bits result = 0;
    for (unsigned element = 0; element < elements; ++element) {
      const bool outcome = compare(warp, instruction, lane, element);
      if (combine(outcome, warp, instruction, lane)) result |= truth << (element * width);
    }
    warp.write(instruction.results[0])[lane] = result;
  });
}

template <class T>
Handler plain_float_comparison() {
  return on_bits([](Inputs in) {
    return holds(float_from_bits<T>(in.a), float_from_bits<T>(in.b), in.instruction);
  });
}

Handler decode_set(Statement& statement, Instruction& instruction) {
  for (const auto& [name, relations] : comparisons) {
    if (statement.take(name)) instruction.variant = relations;
  }
  statement.require(instruction.variant != 0);

  const auto combination = statement.take_one_of({"and", "or", "xor"});
  if (combination) {
    instruction.variant |= static_cast<unsigned>(*combination + 1) << combination_shift;
  }
  instruction.flush_subnormals = statement.take("ftz");

  const Type type = instruction.type = statement.take_type();
  instruction.source_type = statement.is("set") ? statement.take_type() : type;
  if (statement.is("set")) return set_value;

  const bool plain = !combination && !instruction.flush_subnormals && !type.is_half() &&
                     statement.operand_sizes.at(0) == 1;
  if (!plain) return set_predicates;
  if (!type.is_floating()) {
    return on_integers(type, [](auto a, auto b, Inputs in) { return holds(a, b, in.instruction); });
  }
  return type.width == 32 ? plain_float_comparison<float>() : plain_float_comparison<double>();
}

bool has_property(Inputs in) {
  const int category = in.width() == 32 ? std::fpclassify(float_from_bits<float>(in.a))
                                        : std::fpclassify(float_from_bits<double>(in.a));

  // In the order of `decode_test`. PTX counts zero as normal.
  const bool properties[] = {category != FP_INFINITE && category != FP_NAN,
                             category == FP_INFINITE,
                             category != FP_NAN,
                             category == FP_NAN,
                             category == FP_NORMAL || category == FP_ZERO,
                             category == FP_SUBNORMAL};
  return properties[in.instruction.variant];
}

Handler decode_test(Statement& statement, Instruction& instruction) {
  const auto property =
      statement.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  statement.require(property.has_value());
  instruction.variant = static_cast<unsigned>(*property);
  instruction.type = statement.take_type();
  return on_bits([](Inputs in) { return has_property(in); });
}

}  // namespace

Handler decode_comparison(Statement& statement, Instruction& instruction) {
  if (statement.is_one_of({"setp", "set"})) return decode_set(statement, instruction);
  if (statement.is("testp")) return decode_test(statement, instruction);
  if (!statement.is("selp")) return nullptr;

  statement.take_type();
  return on_bits([](Inputs in) { return (in.c & 1) != 0 ? in.a : in.b; });
}

}  // namespace devsel::sim
