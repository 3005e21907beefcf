#pragma once

// A block works on a square tile of the scores, with a few in each thread's registers. The operands
// pass through shared memory, a strip at a time.

#include <cstdint>

#include <devsel/backend/cuda/launch/packet.cuh>
#include <devsel/backend/cuda/launch/team.cuh>
#include <devsel/ops/attention/kernel.hpp>

namespace devsel::detail::gpu {

/// One thread's square of a tile.
template <class T>
struct TilePart {
  static constexpr int size = full_width<T>;
  static constexpr int threads_across = 16;
  static constexpr int side = threads_across * size;  ///< Of the whole tile.
  static_assert(threads_across * threads_across == block_size);

  T values[size][size] = {};

  __device__ static int row(int i) {
    return (static_cast<int>(threadIdx.x) / threads_across * size) + i;
  }
  __device__ static int column(int j) {
    return (static_cast<int>(threadIdx.x) % threads_across * size) + j;
  }

  template <class Visit>
  __device__ __forceinline__ static void for_each(Visit visit) {
#pragma unroll
    for (int i = 0; i < size; ++i) {
#pragma unroll
      for (int j = 0; j < size; ++j) visit(i, j);
    }
  }

  /// Combines the values of the threads that share a row. The whole warp must call it.
  template <class Combine>
  __device__ static T across(T value, Combine combine) {
#pragma unroll
    for (int bits = 1; bits < threads_across; bits *= 2)
      value = combine(value, exchanged(value, bits));
    return value;
  }

  /// Calls `write(element, value)` for those in a contiguous matrix, from its `top` and `left`.
  template <class Write>
  __device__ __forceinline__ void write_to(T* matrix, const MatrixView<T>& like, std::int64_t top,
                                           std::int64_t left, Write write) const {
    for_each([&](int i, int j) {
      if (top + row(i) < like.rows && left + column(j) < like.columns)
        write(matrix[((top + row(i)) * like.columns) + left + column(j)], values[i][j]);
    });
  }
};

/// A block's shared memory, and the products that use it. All its threads must call them.
template <class T>
class TileProducts {
 public:
  using Part = TilePart<T>;
  static constexpr int side = Part::side;

  /// The dot products of a's rows with b's, after each is multiplied by its factor.
  __device__ __forceinline__ Part dots(const MatrixView<T>& a, T a_factor, const MatrixView<T>& b,
                                       T b_factor) {
    Part sums;
    DEVSEL_KEEP_ROLLED
    for (std::int64_t front = 0; front < a.columns; front += depth) {
      stage(left_, a.transposed().part(front, 0, depth, side), a_factor);
      stage(right_, b.transposed().part(front, 0, depth, side), b_factor);
      add_strip(sums, left_, static_cast<int>(smaller(a.columns - front, depth)), false);
    }
    return sums;
  }

  /// Adds weights x (b * factor). If `skips_zeros`, a weight of zero has no effect.
  __device__ __forceinline__ void add_weighted(Part& sums, const Part& weights,
                                               const MatrixView<T>& b, T factor, bool skips_zeros) {
    Part::for_each(
        [&](int i, int j) { weights_[Part::column(j)][Part::row(i)] = weights.values[i][j]; });
    DEVSEL_KEEP_ROLLED
    for (int front = 0; front < b.rows; front += depth) {
      stage(right_, b.part(front, 0, depth, side), factor);
      add_strip(sums, weights_ + front, static_cast<int>(smaller(b.rows - front, depth)),
                skips_zeros);
    }
  }

 private:
  static constexpr int depth = 16;
  using Line = T[side + Part::size];  ///< The padding spreads a column over the banks.

  /// Neighbouring threads read neighbouring addresses, whichever way the strip lies.
  __device__ __forceinline__ static void stage(Line* to, const MatrixView<T>& strip, T factor) {
    const bool by_rows = strip.column_stride == 1;
#pragma unroll
    for (int first = 0; first < depth * side; first += block_size) {
      const int i = first + static_cast<int>(threadIdx.x);
      const int row = by_rows ? i / side : i % depth;
      const int column = by_rows ? i % side : i / depth;
      to[row][column] =
          row < strip.rows && column < strip.columns ? *strip.at(row, column) * factor : 0;
    }
  }

  __device__ __forceinline__ void add_strip(Part& sums, const Line* left, int count,
                                            bool skips_zeros) const {
    __syncthreads();
#pragma unroll 4
    for (int k = 0; k < count; ++k) {
      const auto a = Packet<T>::load(left[k] + Part::row(0));
      const auto b = Packet<T>::load(right_[k] + Part::column(0));
      Part::for_each([&](int i, int j) {
        if (!skips_zeros || a.values[i] != 0)
          sums.values[i][j] = fma(a.values[i], b.values[j], sums.values[i][j]);
      });
    }
    __syncthreads();
  }

  alignas(packet_bytes) Line left_[depth];
  alignas(packet_bytes) Line right_[depth];
  alignas(packet_bytes) Line weights_[side];
};

/// Adds the bias to a dot product, and gives -infinity for a key that is hidden or past the end.
template <class T>
__device__ __forceinline__ T masked_score(const AttentionHead<T>& head, T dot, std::int64_t query,
                                          std::int64_t key) {
  constexpr T hidden = -math::infinity<T>;
  if (query >= head.query.rows || key >= head.keys_before(query + 1)) return hidden;
  if (head.visible.data != nullptr) return *head.visible.at(query, key) ? dot : hidden;
  if (head.bias.data == nullptr) return dot;
  const T term = *head.bias.at(query, key);
  return term == hidden ? hidden : dot + term;
}

/// Dropout's factor for one score. A call keeps the generator from being copied for every element.
template <class T>
__device__ __noinline__ T dropout_factor(DropoutMask<T> mask, std::int64_t index) {
  return mask(1, index);
}

template <class T>
__device__ __forceinline__ T dropout_factor(const AttentionHead<T>& head, T weight,
                                            std::int64_t query, std::int64_t key) {
  if (!head.dropout.drops() || weight == 0) return 1;
  return dropout_factor(head.dropout, head.first_score + (query * head.key.rows) + key);
}

}  // namespace devsel::detail::gpu
