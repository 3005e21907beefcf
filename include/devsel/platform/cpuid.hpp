#pragma once

// What an x86-64 CPU says of itself. __builtin_cpu_supports would need a runtime library that
// clang-cl does not link.

#include <cstdint>
#include <string>

namespace devsel::detail::platform {

/// Instructions that both the CPU and the operating system support. All are false on other CPUs.
struct CpuFeatures {
  bool is_intel = false;
  bool pclmul = false;
  bool avx2 = false;    ///< With FMA and F16C.
  bool avx512 = false;  ///< F, DQ, BW and VL.
  bool avx512_vnni = false;
  bool avx512_bfloat16 = false;
};

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)

struct CpuidLeaf {
  std::uint32_t eax, ebx, ecx, edx;
};

inline CpuidLeaf cpuid(std::uint32_t leaf, std::uint32_t subleaf = 0) {
  CpuidLeaf out{};
  asm("cpuid"
      : "=a"(out.eax), "=b"(out.ebx), "=c"(out.ecx), "=d"(out.edx)
      : "a"(leaf), "c"(subleaf));
  return out;
}

/// XCR0, which has a bit for each set of registers that the operating system saves.
inline std::uint32_t saved_registers() {
  std::uint32_t low = 0;
  asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

template <int... Bits>
constexpr bool has_bits(std::uint32_t word) {
  return (((word >> Bits) & 1) && ...);
}

inline CpuFeatures detect_cpu_features() {
  const CpuidLeaf maker = cpuid(0);
  const CpuidLeaf basic = cpuid(1);
  CpuFeatures has;
  has.is_intel = maker.ebx == 0x756E6547;  // "Genu"
  has.pclmul = has_bits<1>(basic.ecx);
  if (maker.eax < 7 || !has_bits<12, 27, 28, 29>(basic.ecx)) return has;  // FMA, XGETBV, AVX, F16C

  const CpuidLeaf extended = cpuid(7);
  const std::uint32_t saved = saved_registers();
  has.avx2 = has_bits<1, 2>(saved) && has_bits<5>(extended.ebx);
  has.avx512 = has.avx2 && has_bits<5, 6, 7>(saved) && has_bits<16, 17, 30, 31>(extended.ebx);
  has.avx512_vnni = has.avx512 && has_bits<11>(extended.ecx);
  has.avx512_bfloat16 = has.avx512 && extended.eax >= 1 && has_bits<5>(cpuid(7, 1).eax);
  return has;
}

inline std::string cpu_name() {
  const CpuidLeaf name[] = {cpuid(0x8000'0002), cpuid(0x8000'0003), cpuid(0x8000'0004), {}};
  std::string text = reinterpret_cast<const char*>(name);
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

#else

inline CpuFeatures detect_cpu_features() { return {}; }

/// Other CPUs do not name themselves.
inline std::string cpu_name() {
#ifdef __aarch64__
  return "aarch64";
#else
  return "unknown";
#endif
}

#endif

/// Detected once, since each CPUID costs a virtual machine tens of microseconds.
inline const CpuFeatures& cpu_features() {
  static const CpuFeatures features = detect_cpu_features();
  return features;
}

}  // namespace devsel::detail::platform
