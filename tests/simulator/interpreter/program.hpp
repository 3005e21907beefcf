#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <list>
#include <string_view>
#include <vector>

#include "ptx/module.hpp"
#include "ptx/type.hpp"

namespace devsel::sim {

inline constexpr unsigned warp_size = 32;

using LaneMask = std::uint32_t;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

inline unsigned first_lane(LaneMask lanes) {
  return static_cast<unsigned>(std::countr_zero(lanes));
}
inline bool has_lane(LaneMask lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }

void for_each_lane(LaneMask lanes, auto&& action) {
  for (; lanes != 0; lanes &= lanes - 1) action(first_lane(lanes));
}

// Note [Registers]
// Every register is 64 bits in each lane, whatever its declared type. The bits above that type's
// width are garbage, and an instruction whose result depends on them extends its inputs first.
using Bits = std::uint64_t;
using Row = std::array<Bits, warp_size>;

/// A register or a constant. The default is the row that absorbs unwanted results.
struct Operand {
  const Row* constant = nullptr;
  std::uint32_t row = 0;
  bool is_predicate = false;
  bool negated = false;
  Bits offset = 0;  ///< Of an address, as in `[%rd1+8]`.
};

enum class Flow { next, branch, exit, warp_collective, block_barrier };
enum class Rounding { nearest, zero, down, up };

struct Instruction;
class Warp;
using Handler = void (*)(Warp&, const Instruction&, LaneMask);

struct Instruction {
  Handler execute = nullptr;
  Flow flow = Flow::next;
  bool guarded = false;
  Operand guard;

  std::array<Operand, 4> results;
  std::array<Operand, 5> sources;
  unsigned result_count = 0;
  unsigned source_count = 0;

  Type type;
  Type source_type;      ///< Where it differs from `type`, as in `cvt`.
  unsigned variant = 0;  ///< Means what the handler's decoder wants it to.

  Rounding rounding = Rounding::nearest;
  bool flush_subnormals = false;
  bool saturate = false;
  bool relu = false;

  Space space = Space::generic;
  std::uint32_t used_bytes = 0;  ///< Of a load that the compiler widened; 0 means all.
  bool polls = false;            ///< A loop around it may be waiting for another thread.

  std::uint32_t target = 0;  ///< Of a branch.
  std::string_view source_text;
};

struct ParameterSlot {
  std::size_t offset;
  std::size_t size;
};

/// A kernel, decoded for one device, with every function that it calls inlined.
struct Program {
  std::vector<Instruction> code;
  std::list<Row> constants;
  std::vector<ParameterSlot> parameters;

  std::size_t parameter_bytes = 0;
  std::size_t register_rows = 1;
  std::size_t local_bytes = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t max_threads = 0;  ///< 0 if the kernel sets no limit.
};

// Note [Windows]
// A generic address outside global memory is an offset under a tag that no real pointer has.
inline constexpr Bits window_of(Space space) {
  return (0xFFFF5100 + static_cast<Bits>(space)) << 32;
}

}  // namespace devsel::sim
