#include "instructions/decode.hpp"

namespace devsel::sim {

void decode(Statement& statement, Instruction& instruction) {
  for (const auto family :
       {decode_movement, decode_integer, decode_floating, decode_bitwise, decode_comparison,
        decode_conversion, decode_atomic, decode_synchronisation, decode_async_copy}) {
    instruction.execute = family(statement, instruction);
    if (instruction.execute != nullptr) break;
  }

  statement.require(instruction.execute != nullptr);
  statement.require_no_modifiers_left();
}

}  // namespace devsel::sim
