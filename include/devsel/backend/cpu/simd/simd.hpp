#pragma once

// Explicit SIMD vectors, for kernels whose register use must be planned by hand. They use the
// compiler's vector extensions, so one template serves every instruction set, with no intrinsics.
//
// Vectors are passed by reference: by value, their ABI would depend on the instruction set.

#include <cstddef>
#include <cstdint>

#include <devsel/core/config.hpp>

/// Unrolls a loop of constant length in full, which lets an array of vectors live in registers.
#ifdef __clang__
#define DEVSEL_UNROLL _Pragma("clang loop unroll(full)")
#elif defined(__CUDACC__)
#define DEVSEL_UNROLL                                                                     \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675") _Pragma("GCC unroll 16") \
      _Pragma("nv_diagnostic pop")
#else
#define DEVSEL_UNROLL _Pragma("GCC unroll 16")
#endif

/// Optimises a function, and what is always inlined into it, even in a GCC Debug build.
#if defined(__clang__) || defined(__OPTIMIZE__)
#define DEVSEL_OPTIMIZED
#else
#define DEVSEL_OPTIMIZED __attribute__((optimize("O2")))
#endif

namespace devsel::detail::cpu {

inline constexpr int max_vector_bytes = 64;

/// Vectors of T that fill a register of `Bytes`.
template <class T, int Bytes>
struct Simd {
  using Scalar = T;
  // An alias would lose the attribute under GCC.
  typedef T Vector __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using)

  static constexpr int bytes = Bytes;
  static constexpr int lanes = Bytes / static_cast<int>(sizeof(T));

  DEVSEL_ALWAYS_INLINE static void load(Vector& vector, const T* from) {
    vector = *reinterpret_cast<const InMemory*>(from);
  }

  DEVSEL_ALWAYS_INLINE static void store(T* to, const Vector& vector) {
    *reinterpret_cast<InMemory*>(to) = vector;
  }

  DEVSEL_ALWAYS_INLINE static void multiply_add(Vector& sum, const T& factor,
                                                const Vector& vector) {
    sum += factor * vector;
  }

  /// Copies fewer than `lanes` elements, in pieces of constant size: memcpy would be a call.
  DEVSEL_ALWAYS_INLINE static void copy_part(T* to, const T* from, std::int64_t count) {
    std::int64_t done = 0;
    DEVSEL_UNROLL
    for (int piece = lanes / 2; piece > 0; piece /= 2) {
      if ((count & piece) == 0) continue;
      __builtin_memcpy(to + done, from + done, static_cast<std::size_t>(piece) * sizeof(T));
      done += piece;
    }
  }

 private:
  // NOLINTNEXTLINE(modernize-use-using)
  typedef T InMemory __attribute__((vector_size(Bytes), aligned(sizeof(T)), may_alias));
};

/// out = a + b, for a short run of elements.
template <class T>
DEVSEL_ALWAYS_INLINE void add_elements(T* out, const T* a, const T* b, std::int64_t count) {
  using S = Simd<T, 16>;

  std::int64_t i = 0;
  for (; i + S::lanes <= count; i += S::lanes) {
    typename S::Vector x;
    typename S::Vector y;
    S::load(x, a + i);
    S::load(y, b + i);
    S::store(out + i, x + y);
  }
  for (; i < count; ++i) out[i] = a[i] + b[i];
}

/// out = in + offset, for a short run of elements that do not overlap. The default offset, -0,
/// leaves every value unchanged, even the sign of a zero.
template <class T>
DEVSEL_ALWAYS_INLINE void copy_elements(T* out, const T* in, std::int64_t count, T offset = -T{0}) {
  using S = Simd<T, 16>;
  const auto copy_vector = [=](std::int64_t i) {
    typename S::Vector x;
    S::load(x, in + i);
    S::store(out + i, x + offset);
  };

  if (count < S::lanes) {
    for (std::int64_t i = 0; i < count; ++i) out[i] = in[i] + offset;
    return;
  }
  for (std::int64_t i = 0; i < count - S::lanes; i += S::lanes) copy_vector(i);
  copy_vector(count - S::lanes);
}

}  // namespace devsel::detail::cpu
