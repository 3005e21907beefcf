#pragma once

// Explicit vectors, for the kernels whose registers must be laid out by hand. They are the
// compiler's vector extensions, so one template serves every instruction set, with no intrinsics.
//
// Vectors are passed by reference: by value, their ABI would depend on the instruction set.

#include <cstdint>
#include <type_traits>
#include <utility>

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

inline constexpr int cache_line_bytes = 64;

// std::min would stay a call in a Debug build.
DEVSEL_ALWAYS_INLINE constexpr std::int64_t smaller(std::int64_t a, std::int64_t b) {
  return a < b ? a : b;
}

DEVSEL_ALWAYS_INLINE constexpr std::int64_t divide_up(std::int64_t count, std::int64_t unit) {
  return (count + unit - 1) / unit;
}

/// Vectors of T that fill a register of `Bytes`.
template <class T, int Bytes>
struct Simd {
  using Scalar = T;
  // An alias would lose the attribute under GCC.
  typedef T Vector __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using)

  static constexpr int lanes = Bytes / static_cast<int>(sizeof(T));

  DEVSEL_ALWAYS_INLINE static void load(Vector& vector, const T* from) {
    vector = *reinterpret_cast<const InMemory*>(from);
  }

  DEVSEL_ALWAYS_INLINE static void store(T* to, const Vector& vector) {
    *reinterpret_cast<InMemory*>(to) = vector;
  }

  /// The sum of the lanes, added in pairs.
  DEVSEL_ALWAYS_INLINE static T sum(const Vector& vector) {
    if constexpr (lanes == 2) {
      return vector[0] + vector[1];
    } else {
      using Half = Simd<T, Bytes / 2>;
      typename Half::Vector halves[2];
      __builtin_memcpy(halves, &vector, Bytes);
      return Half::sum(halves[0] + halves[1]);
    }
  }

  /// Transposes a square of `lanes` vectors.
  DEVSEL_ALWAYS_INLINE static void transpose(Vector (&rows)[lanes]) {
    transpose_groups(rows);
    exchange_blocks<group>(rows);
  }

 private:
  // NOLINTNEXTLINE(modernize-use-using)
  typedef T InMemory __attribute__((vector_size(Bytes), aligned(sizeof(T)), may_alias));

  /// The lanes in 16 bytes. Shuffles are cheapest when they stay within such a group, or move whole
  /// groups.
  static constexpr int group = 16 / static_cast<int>(sizeof(T));

  /// Picks lanes from a, numbered from 0, and from b, numbered from `lanes`.
  template <int... Index>
  DEVSEL_ALWAYS_INLINE static void shuffle(Vector& out, const Vector& a, const Vector& b) {
#ifdef __clang__
    out = __builtin_shufflevector(a, b, Index...);
#else  // GCC has that builtin too, but nvcc loses the expansion on the way to it.
    using Integer = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
    const typename Simd<Integer, Bytes>::Vector indices = {Index...};
    out = __builtin_shuffle(a, b, indices);
#endif
  }

  /// Within each group, the first (Half = 0) or second half of a's lanes alternate with b's.
  template <int Half, int... Lane>
  DEVSEL_ALWAYS_INLINE static void zip(Vector& out, const Vector& a, const Vector& b,
                                       std::integer_sequence<int, Lane...> /*all*/) {
    shuffle<(Lane / group * group + (Half * group + Lane % group) / 2 + Lane % 2 * lanes)...>(out,
                                                                                              a, b);
  }

  /// Swaps a's odd blocks of `Size` lanes with b's even ones.
  template <int Size, int... Lane>
  DEVSEL_ALWAYS_INLINE static void exchange(Vector& a, Vector& b,
                                            std::integer_sequence<int, Lane...> /*all*/) {
    const Vector old_a = a;
    shuffle<(Lane / Size % 2 == 0 ? Lane : lanes + Lane - Size)...>(a, old_a, b);
    shuffle<(Lane / Size % 2 == 0 ? Lane + Size : lanes + Lane)...>(b, old_a, b);
  }

  /// Transposes each square of `group` by `group` where it stands.
  DEVSEL_ALWAYS_INLINE static void transpose_groups(Vector (&rows)[lanes]) {
    DEVSEL_UNROLL
    for (int round = 0; round < group / 2; ++round) {
      Vector zipped[lanes];
      DEVSEL_UNROLL
      for (int row = 0; row < lanes; row += 2) {
        const int source = row / group * group + row % group / 2;
        zip<0>(zipped[row], rows[source], rows[source + group / 2], AllLanes{});
        zip<1>(zipped[row + 1], rows[source], rows[source + group / 2], AllLanes{});
      }
      DEVSEL_UNROLL
      for (int row = 0; row < lanes; ++row) rows[row] = zipped[row];
    }
  }

  /// Given transposed squares of `Size`, transposes those of twice the size, and so on up.
  template <int Size>
  DEVSEL_ALWAYS_INLINE static void exchange_blocks([[maybe_unused]] Vector (&rows)[lanes]) {
    if constexpr (Size < lanes) {
      DEVSEL_UNROLL
      for (int pair = 0; pair < lanes / 2; ++pair) {
        const int row = pair / Size * 2 * Size + pair % Size;
        exchange<Size>(rows[row], rows[row + Size], AllLanes{});
      }
      exchange_blocks<2 * Size>(rows);
    }
  }

  using AllLanes = std::make_integer_sequence<int, lanes>;
};

}  // namespace devsel::detail::cpu
