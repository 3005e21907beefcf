// atom and red. Only one thread runs at a time, so every access is already atomic.

#include "instructions/addressing.hpp"
#include "instructions/decode.hpp"
#include "instructions/float_format.hpp"
#include "instructions/lanewise.hpp"

namespace devsel::sim {
namespace {

// In the order of the modifiers in `decode_atomic`.
enum class Update { add, min, max, bit_and, bit_or, bit_xor, increment, decrement, exchange, swap };

Bits add_floats(Bits a, Bits b, const Instruction& instruction) {
  const Type& type = instruction.type;
  Bits sum = 0;
  for (unsigned shift = 0; shift < type.width * type.elements; shift += type.width) {
    const double left = unpack_float(a >> shift, type, instruction.flush_subnormals);
    const double right = unpack_float(b >> shift, type, instruction.flush_subnormals);
    sum |= pack_float(left + right, instruction) << shift;
  }
  return sum;
}

bool is_less(Bits a, Bits b, const Type& type) {
  return type.is_signed() ? static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b) : a < b;
}

Bits updated(Bits old, Bits b, Bits c, const Instruction& instruction) {
  const Type& type = instruction.type;
  switch (static_cast<Update>(instruction.variant)) {
    case Update::add: return type.is_floating() ? add_floats(old, b, instruction) : old + b;
    case Update::min: return is_less(b, old, type) ? b : old;
    case Update::max: return is_less(old, b, type) ? b : old;
    case Update::bit_and: return old & b;
    case Update::bit_or: return old | b;
    case Update::bit_xor: return old ^ b;
    case Update::increment: return old >= b ? 0 : old + 1;
    case Update::decrement: return old == 0 || old > b ? b : old - 1;
    case Update::swap: return old == b ? c : old;
    case Update::exchange: break;
  }
  return b;
}

void update_memory(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Type& type = instruction.type;
  for_each_lane(lanes, [&](unsigned lane) {
    const Bits address = effective_address(warp, instruction, lane, type.bytes());
    std::byte* bytes = bytes_at<Access::atomic>(warp, lane, address, type.bytes());

    Bits old = 0;
    std::memcpy(&old, bytes, type.bytes());
    const Bits b = extend(warp.read(instruction.sources[1])[lane], type);
    const Bits c = warp.read(instruction.sources[2])[lane];
    const Bits value = updated(extend(old, type), b, c, instruction);

    std::memcpy(bytes, &value, type.bytes());
    warp.write(instruction.results[0])[lane] = old;
  });
}

}  // namespace

Handler decode_atomic(Statement& statement, Instruction& instruction) {
  if (!statement.is_one_of({"atom", "red"})) return nullptr;

  statement.has_result = statement.is("atom");
  instruction.type = statement.take_type();
  instruction.space = take_space(statement);
  instruction.polls = statement.has_result;
  take_ordering(statement);

  const auto update =
      statement.take_one_of({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
  statement.require(update && (*update == 0 || !instruction.type.is_floating()));
  instruction.variant = static_cast<unsigned>(*update);

  // Single-precision addition flushes subnormals in global memory, and only there.
  statement.ignore({"noftz"});
  instruction.flush_subnormals = instruction.type.width == 32 && instruction.space == Space::global;
  return update_memory;
}

}  // namespace devsel::sim
