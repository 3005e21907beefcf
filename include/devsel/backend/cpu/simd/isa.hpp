#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <devsel/core/config.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/core/error.hpp>
#include <devsel/platform/cpuid.hpp>

// Only x86-64 has instruction sets beyond the baseline. Tests may define DEVSEL_EMULATE_ISAS, which
// compiles the wide kernels with baseline instructions, so that any CPU can run them.
#if defined(__x86_64__) || defined(DEVSEL_EMULATE_ISAS)
#define DEVSEL_HAS_WIDE_KERNELS
#endif

// Each compiles one function for an instruction set, whatever -march says.
#if !defined(__x86_64__) || defined(DEVSEL_EMULATE_ISAS)
#define DEVSEL_TARGET_AVX2
#define DEVSEL_TARGET_AVX512
#elif defined(__clang__)
#define DEVSEL_TARGET_AVX2 __attribute__((target("avx2,fma")))
#define DEVSEL_TARGET_AVX512 \
  __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma"), min_vector_width(512)))
#else
#define DEVSEL_TARGET_AVX2 __attribute__((target("avx2,fma")))
#define DEVSEL_TARGET_AVX512 \
  __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma,prefer-vector-width=512")))
#endif

// On Windows, GCC aligns the stack to only 16 bytes, yet spills wider vectors to it with moves that
// fault unless they are aligned. These macros have the assembler write the unaligned forms, which
// are as fast. They do not outlast -flto, for which the CMake targets add the assembler's own flag.
#if defined(_WIN32) && defined(__x86_64__) && !defined(__clang__)
asm(R"(
  .ifndef .Ldevsel_unaligned_moves
  .set .Ldevsel_unaligned_moves, 1
  .macro devsel_replace aligned, unaligned
    .macro \aligned operands:vararg
      \unaligned \operands
    .endm
  .endm
  devsel_replace vmovaps, vmovups
  devsel_replace vmovapd, vmovupd
  devsel_replace vmovdqa, vmovdqu
  devsel_replace vmovdqa32, vmovdqu32
  devsel_replace vmovdqa64, vmovdqu64
  .endif
)");
#endif

namespace devsel::detail::cpu {

/// The instruction sets that kernels are compiled for. Each includes those before it.
enum class Isa { baseline, avx2, avx512 };

inline constexpr Isa all_isas[] = {Isa::baseline, Isa::avx2, Isa::avx512};

constexpr std::string_view to_string(Isa isa) {
  constexpr std::string_view names[] = {"baseline", "avx2", "avx512"};
  return names[static_cast<std::size_t>(isa)];
}

/// The widest instruction set that this CPU and its operating system support.
inline Isa best_isa() {
  const platform::CpuFeatures& has = platform::cpu_features();
  if (has.avx512) return Isa::avx512;
  return has.avx2 ? Isa::avx2 : Isa::baseline;
}

/// The dot products that came after AVX-512. DEVSEL_ISA=avx2 turns them off too.
struct DotProducts {
  bool vnni = false;
  bool bfloat16 = false;
};

inline DotProducts dot_products_for(Isa isa) {
  if (isa != Isa::avx512) return {};
  return {platform::cpu_features().avx512_vnni, platform::cpu_features().avx512_bfloat16};
}

/// What DEVSEL_ISA=`request` means on a CPU that supports up to `best`.
DEVSEL_COLD inline Isa choose_isa(std::string_view request, Isa best) {
  if (request.empty()) return best;

  std::string message = "DEVSEL_ISA is \"";
  message.append(request);
  for (const Isa isa : all_isas) {
    if (request != to_string(isa)) continue;
    if (isa <= best) return isa;
    message.append("\", which this CPU does not support; unset it or use ");
    throw Error(message.append(to_string(best)));
  }
  throw Error(message.append("\"; expected baseline, avx2 or avx512"));
}

/// The instruction set that kernels run with: the best one, unless DEVSEL_ISA names another.
DEVSEL_SINGLETON inline Isa active_isa() {
  static const Isa isa = choose_isa(environment("DEVSEL_ISA"), best_isa());
  return isa;
}

}  // namespace devsel::detail::cpu
