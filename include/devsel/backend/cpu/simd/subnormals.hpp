#pragma once

#include <cstdint>

namespace devsel::detail::cpu {

/// How this thread's arithmetic treats subnormal operands and results.
enum class Subnormals : std::uint8_t {
  keep,   ///< As IEEE 754 says. A program that is linked with -ffast-math starts without this.
  flush,  ///< As zeros. On x86 each subnormal would otherwise need a slow microcode assist.
};

/// Sets that until the scope ends, on x86-64 and aarch64.
///
/// The compiler does not know that arithmetic depends on the mode, so keep that arithmetic in a
/// function that is not inlined, as `vectorized` does.
class SubnormalScope {
 public:
  explicit SubnormalScope(Subnormals wanted) {
    if (wanted == Subnormals::keep && surely_keeps()) return;
    outer_ = mode();
    inner_ = wanted == Subnormals::flush ? outer_ | flush : outer_ & ~flush;
    if (inner_ != outer_) set_mode(inner_);
  }

  ~SubnormalScope() {
    if (inner_ != outer_) set_mode(outer_);
  }

  SubnormalScope(const SubnormalScope&) = delete;
  SubnormalScope& operator=(const SubnormalScope&) = delete;

 private:
#ifdef __aarch64__
  using Bits = std::uint64_t;
  static constexpr Bits flush = 1U << 24;  // FPCR's bit FZ.
#else
  using Bits = std::uint32_t;
  static constexpr Bits flush = (1U << 15) | (1U << 6);  // MXCSR's bits FTZ and DAZ.
#endif

  /// On x86, reading the mode takes a tenth of a small op's time, and adding two subnormals does
  /// not.
  static bool surely_keeps() {
#ifdef __x86_64__
    float least = 0x1p-149F;
    asm volatile("addss %0, %0" : "+x"(least));
    return __builtin_bit_cast(std::uint32_t, least) != 0;
#else
    return false;
#endif
  }

  static Bits mode() {
    Bits bits = 0;  // NOLINT(misc-const-correctness)
#ifdef __x86_64__
    asm volatile("stmxcsr %0" : "=m"(bits));
#elif defined(__aarch64__)
    asm volatile("mrs %0, fpcr" : "=r"(bits));
#endif
    return bits;
  }

  static void set_mode([[maybe_unused]] Bits bits) {
#ifdef __x86_64__
    asm volatile("ldmxcsr %0" : : "m"(bits) : "memory");
#elif defined(__aarch64__)
    asm volatile("msr fpcr, %0" : : "r"(bits) : "memory");
#endif
  }

  Bits outer_ = 0;
  Bits inner_ = 0;
};

}  // namespace devsel::detail::cpu
