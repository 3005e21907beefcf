#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/core/config.hpp>

namespace devsel::detail::cpu {

/// The operations that move values between the lanes of a `Simd`.
template <class S>
class Shuffles {
  using T = typename S::Scalar;
  using Vector = typename S::Vector;
  static constexpr int lanes = S::lanes;

 public:
  /// Sets `totals[i]` to the sum of the lanes of `vectors[i]`, which it overwrites. Summing several
  /// at once keeps every lane busy. `Count` is a power of two.
  template <int Count>
  DEVSEL_ALWAYS_INLINE static void sum_each(Vector (&vectors)[Count], T* totals) {
    if constexpr (Count < lanes) {
      using Half = Simd<T, S::bytes / 2>;
      typename Half::Vector folded[Count];
      DEVSEL_UNROLL
      for (int i = 0; i < Count; ++i) {
        typename Half::Vector halves[2];
        __builtin_memcpy(halves, &vectors[i], S::bytes);
        folded[i] = halves[0] + halves[1];
      }
      Shuffles<Half>::sum_each(folded, totals);
    } else {
      DEVSEL_UNROLL
      for (int first = 0; first < Count; first += lanes) {
        fold<lanes / 2>(vectors + first);
        S::store(totals + first, vectors[first]);
      }
    }
  }

  /// Transposes a square of `lanes` vectors.
  DEVSEL_ALWAYS_INLINE static void transpose(Vector (&rows)[lanes]) {
    transpose_groups(rows);
    exchange_blocks<group>(rows);
  }

  /// Every second lane of a and then of b, starting with lane `First`.
  template <int First>
  DEVSEL_ALWAYS_INLINE static void every_second(Vector& out, const Vector& a, const Vector& b) {
    every_second<First>(out, a, b, AllLanes{});
  }

 private:
  using AllLanes = std::make_integer_sequence<int, lanes>;

  /// The lanes in 16 bytes. Shuffles are cheapest when they stay within such a group, or move whole
  /// groups.
  static constexpr int group = 16 / static_cast<int>(sizeof(T));

  /// Picks lanes from a, numbered from 0, and from b, numbered from `lanes`.
  template <int... Index>
  DEVSEL_ALWAYS_INLINE static void shuffle(Vector& out, const Vector& a, const Vector& b) {
#ifdef __clang__
    out = __builtin_shufflevector(a, b, Index...);
#else  // GCC has that builtin too, but nvcc drops the pack expansion when passing it on.
    using Integer = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
    const typename Simd<Integer, S::bytes>::Vector indices = {Index...};
    out = __builtin_shuffle(a, b, indices);
#endif
  }

  template <int First, int... Lane>
  DEVSEL_ALWAYS_INLINE static void every_second(Vector& out, const Vector& a, const Vector& b,
                                                std::integer_sequence<int, Lane...> /*all*/) {
    shuffle<(First + 2 * Lane)...>(out, a, b);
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

  /// Halves the number of vectors, from twice `Size`, until one holds a total in each lane.
  template <int Size>
  DEVSEL_ALWAYS_INLINE static void fold(Vector* vectors) {
    DEVSEL_UNROLL
    for (int i = 0; i < Size; ++i) {
      exchange<Size>(vectors[i], vectors[i + Size], AllLanes{});
      vectors[i] += vectors[i + Size];
    }
    if constexpr (Size > 1) fold<Size / 2>(vectors);
  }

  /// Transposes each square of `group` by `group` in place.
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
};

}  // namespace devsel::detail::cpu
