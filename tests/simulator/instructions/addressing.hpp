#pragma once

// How a lane reaches memory in any state space.

#include <cstddef>
#include <cstring>

#include "interpreter/warp.hpp"
#include "machine/diagnosis.hpp"
#include "memory/accessor.hpp"
#include "ptx/statement.hpp"

namespace devsel::sim {

inline constexpr Bits offset_mask = 0xFFFFFFFF;

/// See Note [Windows].
inline bool is_in(Space space, Bits address) {
  return (address & ~offset_mask) == window_of(space);
}

inline bool is_global(Bits address) { return address < window_of(Space::generic); }

inline Bits to_generic(Space space, Bits address) {
  const bool windowed = space == Space::shared || space == Space::local;
  return windowed ? window_of(space) | (address & offset_mask) : address;
}

/// The generic address that an operand names in one lane.
inline Bits effective_address(Warp& warp, const Operand& operand, Space space, unsigned lane,
                              std::size_t alignment) {
  warp.active_lane = lane;
  const Bits address = to_generic(space, warp.read(operand)[lane] + operand.offset);
  if ((address & (alignment - 1)) != 0) {
    diagnose("misaligned address: a ", alignment, "-byte access at ", Hex{address});
  }
  return address;
}

/// Where a load, a store or an atomic of `size` bytes goes.
inline Bits effective_address(Warp& warp, const Instruction& instruction, unsigned lane,
                              std::size_t size) {
  return effective_address(warp, instruction.sources[0], instruction.space, lane, size);
}

/// Shared, local or parameter memory, with its bounds checked but not its races.
std::byte* windowed_bytes(Warp& warp, unsigned lane, Bits address, std::size_t size, Access access);

template <Access access>
std::byte* bytes_at(Warp& warp, unsigned lane, Bits address, std::size_t size) {
  if (is_global(address)) return warp.block().global_memory.touch<access>(address, size);
  return windowed_bytes(warp, lane, address, size, access);
}

Space take_space(Statement& statement);

/// Takes the modifiers that order an access between threads, and says whether there were any.
bool take_ordering(Statement& statement);

}  // namespace devsel::sim
