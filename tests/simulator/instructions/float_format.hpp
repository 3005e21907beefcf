#pragma once

// PTX's floating-point formats, its rounding modes and its modifiers.

#include <bit>
#include <cstdint>

#include "interpreter/program.hpp"
#include "ptx/statement.hpp"

namespace devsel::sim {

template <class T>
T float_from_bits(Bits bits) {
  if constexpr (sizeof(T) == 4) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else {
    return std::bit_cast<double>(bits);
  }
}

inline Bits to_bits(float value) { return std::bit_cast<std::uint32_t>(value); }
inline Bits to_bits(double value) { return std::bit_cast<Bits>(value); }

/// The low element of `bits`. A double holds every format exactly.
double unpack_float(Bits bits, const Type& type, bool flush_subnormals);

/// `value` as one element of the instruction's type, after its rounding and other modifiers.
/// A long double holds every 64-bit integer, so a conversion from one is rounded only once.
Bits pack_float(long double value, const Instruction& instruction);

double round_to_integer(double value, Rounding rounding);

/// Takes `.rn`, `.rz`, `.rm`, `.rp`, `.ftz`, `.sat` and `.relu`.
void take_float_modifiers(Statement& statement, Instruction& instruction);

/// Makes the host round as an instruction asks, for as long as it lives.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding);
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;
  ~RoundingScope();

 private:
  Rounding rounding_;
};

}  // namespace devsel::sim
