#pragma once

#include <cstdint>

#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/gemm/kernels.hpp>
#include <devsel/backend/cpu/simd/shuffle.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

namespace devsel::detail::cpu {

/// Transposes in squares of SIMD vectors. The last ones overlap their neighbours.
template <class T>
class Transposer {
 public:
  /// The least that a matrix may have, of rows and of columns.
  static constexpr std::int64_t least_side = max_vector_bytes / sizeof(T);

  /// out[column * out_stride + row] = in[row, column], whose rows are contiguous.
  static void run(const Block<T>& in, T* out, std::int64_t out_stride) {
    const auto kernel = table_for<Kernel>(active_isa()).transpose;
    const bool is_tall = in.rows > in.columns;
    const std::int64_t length = larger(in.rows, in.columns);
    const std::int64_t strips = length / least_side;
    parallel_for(strips, grain_for(in.rows * in.columns / strips),
                 [&](std::int64_t begin, std::int64_t end) {
                   const std::int64_t first = begin * least_side;
                   const std::int64_t count = (end == strips ? length : end * least_side) - first;
                   if (is_tall)
                     return kernel(in.part(first, 0, count, in.columns), out + first, out_stride);
                   kernel(in.part(0, first, in.rows, count), out + (first * out_stride),
                          out_stride);
                 });
  }

 private:
  struct Kernel {
    void (*transpose)(Block<T>, T*, std::int64_t);

    template <class Target>
    static constexpr Kernel of() {
      using S = typename Target::template Vectors<T>;
      return {&Target::template call<&Transposer::transpose_part<S>>};
    }
  };

  template <class S>
  DEVSEL_ALWAYS_INLINE static void transpose_part(Block<T> in, T* out, std::int64_t out_stride) {
    // A few cache lines of each row at a time, on both sides.
    constexpr std::int64_t band = 64;
    for (std::int64_t top = 0; top < in.rows; top += band) {
      for (std::int64_t left = 0; left < in.columns; left += S::lanes) {
        const std::int64_t column = smaller(left, in.columns - S::lanes);
        for (std::int64_t next = top; next < smaller(top + band, in.rows); next += S::lanes) {
          const std::int64_t row = smaller(next, in.rows - S::lanes);
          typename S::Vector square[S::lanes];
          DEVSEL_UNROLL
          for (int i = 0; i < S::lanes; ++i)
            S::load(square[i], in.data + ((row + i) * in.row_stride) + column);
          Shuffles<S>::transpose(square);
          DEVSEL_UNROLL
          for (int i = 0; i < S::lanes; ++i)
            S::store(out + ((column + i) * out_stride) + row, square[i]);
        }
      }
    }
  }
};

}  // namespace devsel::detail::cpu
