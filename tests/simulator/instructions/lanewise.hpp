#pragma once

// Turns a function of one lane's values into a handler for a whole warp.

#include <cstdint>
#include <type_traits>

#include "interpreter/warp.hpp"

namespace devsel::sim {

inline Bits low_bits(Bits count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }

/// The low `width` bits of `value`, sign-extended if `T` is signed. See Note [Registers].
template <class T>
T extend(Bits value, unsigned width) {
  return static_cast<T>(value << (64 - width)) >> (64 - width);
}

inline Bits extend(Bits value, const Type& type) {
  if (type.is_signed()) return static_cast<Bits>(extend<std::int64_t>(value, type.width));
  return extend<Bits>(value, type.bytes() * 8);
}

/// One lane's sources, in PTX's order and under its names for them.
struct Inputs {
  Bits a, b, c, d;
  const Instruction& instruction;

  unsigned width() const { return instruction.type.width; }
};

template <class Function>
void lanewise(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Row& a = warp.read(instruction.sources[0]);
  const Row& b = warp.read(instruction.sources[1]);
  const Row& c = warp.read(instruction.sources[2]);
  const Row& d = warp.read(instruction.sources[3]);
  Row& result = warp.write(instruction.results[0]);

  const auto compute = [&](unsigned lane) {
    result[lane] =
        static_cast<Bits>(Function{}(Inputs{a[lane], b[lane], c[lane], d[lane], instruction}));
  };

  if (lanes != all_lanes) return for_each_lane(lanes, compute);
#ifndef __clang__
#pragma GCC ivdep  // Rows are either the same or disjoint.
#endif
  for (unsigned lane = 0; lane < warp_size; ++lane) compute(lane);
}

/// The handler for a lambda that takes `Inputs`.
template <class Function>
Handler on_bits(Function /*function*/) {
  return lanewise<Function>;
}

template <class T, class Function>
struct Extending {
  auto operator()(Inputs in) const {
    return Function{}(extend<T>(in.a, in.width()), extend<T>(in.b, in.width()), in);
  }
};

/// The handler for a lambda that takes `a` and `b`, extended to 64 bits as `type` says, and then
/// all the `Inputs`.
template <class Function>
Handler on_integers(const Type& type, Function /*function*/) {
  if (type.is_signed()) return lanewise<Extending<std::int64_t, Function>>;
  return lanewise<Extending<std::uint64_t, Function>>;
}

}  // namespace devsel::sim
