#pragma once

#include <string_view>

#include "interpreter/program.hpp"
#include "ptx/statement.hpp"

namespace devsel::sim {

/// Fills in all of `instruction` but its operands, or diagnoses what the simulator lacks.
void decode(Statement& statement, Instruction& instruction);

/// Makes `instruction` read a register such as `%tid.x` into its first result.
void decode_special_register(std::string_view name, Instruction& instruction);

/// A function that the driver supplies, or null. The instruction's operands are the addresses of
/// its arguments and of its result.
Handler system_call(std::string_view name);

inline void do_nothing(Warp& /*warp*/, const Instruction& /*instruction*/, LaneMask /*lanes*/) {}

// The families of instructions. Each gives null, and takes no modifier, if the opcode is another's.
Handler decode_async_copy(Statement& statement, Instruction& instruction);
Handler decode_atomic(Statement& statement, Instruction& instruction);
Handler decode_bitwise(Statement& statement, Instruction& instruction);
Handler decode_comparison(Statement& statement, Instruction& instruction);
Handler decode_conversion(Statement& statement, Instruction& instruction);
Handler decode_floating(Statement& statement, Instruction& instruction);
Handler decode_integer(Statement& statement, Instruction& instruction);
Handler decode_movement(Statement& statement, Instruction& instruction);
Handler decode_synchronisation(Statement& statement, Instruction& instruction);

}  // namespace devsel::sim
