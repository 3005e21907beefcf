#pragma once

#include <cstdint>
#include <cstring>

#include <devsel/backend/cuda/launch/launch.cuh>

namespace devsel::detail::gpu {

inline constexpr int warp_size = 32;

/// The value of the lane whose number differs in `bits`. The whole warp must call it.
template <class State>
__device__ State exchanged(State value, int bits) {
  constexpr int count = (sizeof(State) + sizeof(unsigned) - 1) / sizeof(unsigned);
  unsigned words[count] = {};
  memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned& word : words) word = __shfl_xor_sync(~0U, word, bits);
  memcpy(&value, words, sizeof value);
  return value;
}

/// Divides a block into teams of threads that each work on one result.
struct Teams {
  int size;  ///< The threads in a team; a power of two.

  /// How many teams are interleaved, thread by thread, so that neighbouring threads read
  /// neighbouring addresses. A power of two.
  int spacing = 1;

  /// Teams for reducing columns of `length` elements that are `inner` apart, with about four
  /// elements for each thread.
  static Teams for_columns(std::int64_t length, std::int64_t inner) {
    constexpr int floats_in_sector = 8;

    int spacing = 1;
    while (spacing < warp_size && spacing < inner) spacing *= 2;

    // Memory is read in 32-byte sectors, so give even a short column enough threads to span one.
    int size = 1;
    while (size * spacing < floats_in_sector && size < length) size *= 2;
    while (size * spacing < block_size && size * std::int64_t{4} < length) size *= 2;
    return {size, spacing};
  }

  static Teams for_rows(std::int64_t length) { return for_columns(length, 1); }

  __host__ __device__ int per_block() const { return block_size / size; }

  /// The number of blocks needed for `results` results, with one team for each.
  __host__ __device__ std::int64_t rounds(std::int64_t results) const {
    return (results + per_block() - 1) / per_block();
  }

  /// The index of the result that this thread works on in `round`. It may be past the last result.
  __device__ std::int64_t result(std::int64_t round) const {
    const int thread = static_cast<int>(threadIdx.x);
    return (round * per_block()) + (thread / (size * spacing) * spacing) + (thread % spacing);
  }

  /// This thread's index within its team.
  __device__ int member() const { return static_cast<int>(threadIdx.x) / spacing % size; }

  /// This thread's share of its team's `length` items.
  __device__ StridedRange share(std::int64_t length) const { return {member(), length, size}; }

  /// Combines each team's values, in a fixed order, and gives every member the outcome. `merge`
  /// must commute. All the
  /// block's threads must call it, even those that have no result.
  template <class State, class Combine>
  __device__ State combine(State value, Combine merge) const {
    const int span = size * spacing;
    DEVSEL_KEEP_ROLLED
    for (int bits = spacing; bits < span && bits < warp_size; bits *= 2)
      value = merge(value, exchanged(value, bits));
    if (span <= warp_size) return value;

    __shared__ State states[block_size];
    const int thread = static_cast<int>(threadIdx.x);
    states[thread] = value;
    __syncthreads();

    const int first = (thread & -span) + (thread & (spacing - 1));
    State outcome = states[first];
    DEVSEL_KEEP_ROLLED
    for (int next = warp_size; next < span; next += warp_size)
      outcome = merge(outcome, states[first + next]);
    __syncthreads();  // The next call writes `states` again.
    return outcome;
  }

  template <class T>
  __device__ T sum(T value) const {
    return combine(value, [](T a, T b) { return a + b; });
  }
};

}  // namespace devsel::detail::gpu
