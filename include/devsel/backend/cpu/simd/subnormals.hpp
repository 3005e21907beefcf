#pragma once

#include <cstdint>

namespace devsel::detail::cpu {

/// Treats subnormal operands and results as zero on this thread until the scope ends. On x86 each
/// subnormal would otherwise need a slow microcode assist; elsewhere this does nothing.
///
/// The compiler does not know that arithmetic depends on the mode, so keep that arithmetic in a
/// function that is not inlined, as `vectorized` does.
class FlushSubnormals {
 public:
  FlushSubnormals() : callers_mode_{mode()} { set_mode(callers_mode_ | results | operands); }
  ~FlushSubnormals() { set_mode(callers_mode_); }

  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  // MXCSR's bits FTZ and DAZ.
  static constexpr std::uint32_t results = 1U << 15;
  static constexpr std::uint32_t operands = 1U << 6;

  static std::uint32_t mode() {
    std::uint32_t bits = 0;  // NOLINT(misc-const-correctness)
#ifdef __x86_64__
    asm volatile("stmxcsr %0" : "=m"(bits));
#endif
    return bits;
  }

  static void set_mode([[maybe_unused]] std::uint32_t bits) {
#ifdef __x86_64__
    asm volatile("ldmxcsr %0" : : "m"(bits) : "memory");
#endif
  }

  std::uint32_t callers_mode_;
};

}  // namespace devsel::detail::cpu
