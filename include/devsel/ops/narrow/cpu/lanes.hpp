#pragma once

// The vector operations of the narrow kernels that the compiler's vector extensions cannot express.

#include <cstdint>

#include <devsel/backend/cpu/simd/isa.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/core/half.hpp>

namespace devsel::detail::cpu {

template <int Bytes>
struct LaneTypes {
  using F = Simd<float, Bytes>;
  using I = Simd<std::int32_t, Bytes>;
  using Floats = typename F::Vector;
  using Ints = typename I::Vector;  ///< Each lane is an int32, or a pair of int16.
  static constexpr int lanes = F::lanes;
};

/// For any CPU. The compiler vectorises these loops as well as it can.
struct PortableLanes : LaneTypes<16> {
  template <HalfPrecision W>
  static void widen(Floats& out, const W* from) {
    out = Floats{from[0], from[1], from[2], from[3]};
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

/// In assembly, since <immintrin.h> takes longer to compile than these kernels do. Every CPU with
/// AVX2 has F16C.
struct Avx2Lanes : LaneTypes<32> {
  DEVSEL_TARGET_AVX2 static void widen(Floats& out, const Half* from) {
    asm("vcvtph2ps %1, %0" : "=x"(out) : "m"(sixteen_bytes(from)));
  }

  DEVSEL_TARGET_AVX2 static void widen(Floats& out, const BFloat16* from) {
    asm("vpmovzxwd %1, %0\n\tvpslld $16, %0, %0" : "=x"(out) : "m"(sixteen_bytes(from)));
  }

  DEVSEL_TARGET_AVX2 static void widen(Ints& pairs, const std::int8_t* from) {
    asm("vpmovsxbw %1, %0" : "=x"(pairs) : "m"(sixteen_bytes(from)));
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

 private:
  struct __attribute__((may_alias)) SixteenBytes {
    unsigned char bytes[16];
  };

  DEVSEL_ALWAYS_INLINE static const SixteenBytes& sixteen_bytes(const void* from) {
    return *static_cast<const SixteenBytes*>(from);
  }
};

#else
using Avx2Lanes = PortableLanes;
#endif

}  // namespace devsel::detail::cpu
