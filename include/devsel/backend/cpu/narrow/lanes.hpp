#pragma once

// The vector operations of the narrow kernels that the compiler's vector extensions cannot express.

#include <cstdint>

#include <devsel/backend/cpu/simd/isa.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/core/half.hpp>

namespace devsel::detail::cpu {

template <int Bytes, int TileVectors = 2>
struct LaneTypes {
  using F = Simd<float, Bytes>;
  using I = Simd<std::int32_t, Bytes>;
  using Floats = typename F::Vector;
  using Ints = typename I::Vector;  ///< Each lane is an int32, or a pair of int16.
  static constexpr int lanes = F::lanes;
  static constexpr int tile_vectors = TileVectors;
};

/// For any CPU, with NEON or SSE2 where the compiler would not find the instruction.
struct PortableLanes : LaneTypes<16> {
  template <HalfPrecision W>
  static void widen(Floats& out, const W* from) {
#if defined(__aarch64__) && !defined(__CUDA_ARCH__)
    double four;
    __builtin_memcpy(&four, from, sizeof four);
    if constexpr (std::same_as<W, Half>) {
      asm("fcvtl %0.4s, %1.4h" : "=w"(out) : "w"(four));
    } else {
      asm("shll %0.4s, %1.4h, #16" : "=w"(out) : "w"(four));
    }
#else
    out = Floats{from[0], from[1], from[2], from[3]};
#endif
  }

  static void widen(Ints& pairs, const std::int8_t* from) {
    std::int16_t wide[2 * lanes];
    for (int i = 0; i < 2 * lanes; ++i) wide[i] = static_cast<std::int16_t>(+from[i]);
    __builtin_memcpy(&pairs, wide, sizeof wide);
  }

  static void broadcast(Ints& out, const std::int32_t& value) { out = Ints{} + value; }

  /// Adds to each lane the dot product of its two pairs.
  static void add_products(Ints& sums, const Ints& a, const Ints& b) {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
    Ints products = a;
    asm("pmaddwd %1, %0" : "+x"(products) : "x"(b));
    sums += products;
#elif defined(__aarch64__) && !defined(__CUDA_ARCH__)
    Ints low;
    Ints high;
    asm("smull %0.4s, %2.4h, %3.4h\n\tsmull2 %1.4s, %2.8h, %3.8h\n\taddp %0.4s, %0.4s, %1.4s"
        : "=&w"(low), "=&w"(high)
        : "w"(a), "w"(b));
    sums += low;
#else
    sums += ((a << 16 >> 16) * (b << 16 >> 16)) + ((a >> 16) * (b >> 16));
#endif
  }

  static void convert(Floats& out, const Ints& in) {
    out = Floats{};
    for (int i = 0; i < lanes; ++i) out[i] = static_cast<float>(in[i]);
  }

  template <auto Kernel, class... Arguments>
  DEVSEL_OPTIMIZED __attribute__((flatten)) static void call(const Arguments&... arguments) {
    Kernel(arguments...);
  }
};

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)

template <int Count>
struct __attribute__((may_alias)) Bytes {
  unsigned char bytes[Count];
};

/// Tells the compiler how much an instruction reads.
template <int Count>
DEVSEL_ALWAYS_INLINE const Bytes<Count>& bytes_at(const void* from) {
  return *static_cast<const Bytes<Count>*>(from);
}

/// In assembly, since <immintrin.h> takes longer to compile than these kernels do. Every CPU with
/// AVX2 has F16C.
struct Avx2Lanes : LaneTypes<32> {
  DEVSEL_TARGET_AVX2 static void widen(Floats& out, const Half* from) {
    asm("vcvtph2ps %1, %0" : "=x"(out) : "m"(bytes_at<16>(from)));
  }

  DEVSEL_TARGET_AVX2 static void widen(Floats& out, const BFloat16* from) {
    asm("vpmovzxwd %1, %0\n\tvpslld $16, %0, %0" : "=x"(out) : "m"(bytes_at<16>(from)));
  }

  DEVSEL_TARGET_AVX2 static void widen(Ints& pairs, const std::int8_t* from) {
    asm("vpmovsxbw %1, %0" : "=x"(pairs) : "m"(bytes_at<16>(from)));
  }

  // GCC would load a run of values, and shuffle them.
  DEVSEL_TARGET_AVX2 static void broadcast(Ints& out, const std::int32_t& value) {
    asm("vbroadcastss %1, %0" : "=x"(out) : "m"(value));
  }

  // One statement, or the compiler would put off the additions and run out of registers.
  DEVSEL_TARGET_AVX2 static void add_products(Ints& sums, const Ints& a, const Ints& b) {
    Ints products;
    asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+x"(sums), "=x"(products) : "x"(a), "x"(b));
  }

  DEVSEL_TARGET_AVX2 static void convert(Floats& out, const Ints& in) {
    asm("vcvtdq2ps %1, %0" : "=x"(out) : "x"(in));
  }

  template <auto Kernel, class... Arguments>
  DEVSEL_OPTIMIZED DEVSEL_TARGET_AVX2 __attribute__((flatten)) static void call(
      const Arguments&... arguments) {
    Kernel(arguments...);
  }
};

/// With VNNI, which multiplies pairs and adds them in one instruction.
struct Avx512Lanes : LaneTypes<64, 4> {
  DEVSEL_TARGET_AVX512 static void widen(Floats& out, const Half* from) {
    asm("vcvtph2ps %1, %0" : "=v"(out) : "m"(bytes_at<32>(from)));
  }

  DEVSEL_TARGET_AVX512 static void widen(Floats& out, const BFloat16* from) {
    asm("vpmovzxwd %1, %0\n\tvpslld $16, %0, %0" : "=v"(out) : "m"(bytes_at<32>(from)));
  }

  DEVSEL_TARGET_AVX512 static void widen(Ints& pairs, const std::int8_t* from) {
    asm("vpmovsxbw %1, %0" : "=v"(pairs) : "m"(bytes_at<32>(from)));
  }

  DEVSEL_TARGET_AVX512 static void broadcast(Ints& out, const std::int32_t& value) {
    asm("vbroadcastss %1, %0" : "=v"(out) : "m"(value));
  }

  DEVSEL_TARGET_AVX512 static void add_products(Ints& sums, const Ints& a, const Ints& b) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
  }

  DEVSEL_TARGET_AVX512 static void convert(Floats& out, const Ints& in) {
    asm("vcvtdq2ps %1, %0" : "=v"(out) : "v"(in));
  }

  template <auto Kernel, class... Arguments>
  DEVSEL_OPTIMIZED DEVSEL_TARGET_AVX512 __attribute__((flatten)) static void call(
      const Arguments&... arguments) {
    Kernel(arguments...);
  }
};

#else
using Avx2Lanes = PortableLanes;
using Avx512Lanes = PortableLanes;
#endif

}  // namespace devsel::detail::cpu
