#pragma once

// A block sorts a row in shared memory. Of a longer row it keeps the first few: whenever the buffer
// fills, it sorts that, drops the rest, and from then on admits only what beats the last one kept.

#include <cstdint>

#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/ops/sort/kernel.hpp>

namespace devsel::detail::gpu {

inline constexpr int block_sort_capacity = 2048;

/// A few very long rows are better shared among all the blocks.
template <class T>
bool suits_block_sort(const Argsort<T>& sort) {
  if (sort.length <= block_sort_capacity) return true;
  return sort.kept <= block_sort_capacity / 2 && sort.length <= INT32_MAX &&
         sort.length / sort.rows <= 1 << 18;
}

template <class Key>
struct SortBuffer {
  Key keys[block_sort_capacity];
  unsigned indices[block_sort_capacity];
  int filled;

  /// A bitonic sort, by key and then by index. All the block's threads must call it.
  __device__ void sort(int count) {
    int size = 1;
    while (size < count) size *= 2;
    for (int i = count + static_cast<int>(threadIdx.x); i < size; i += block_size) {
      keys[i] = ~Key{0};
      indices[i] = ~0U;
    }
    __syncthreads();

    for (int run = 2; run <= size; run *= 2) {
      for (int gap = run / 2; gap > 0; gap /= 2) {
        DEVSEL_KEEP_ROLLED
        for (int pair = static_cast<int>(threadIdx.x); pair < size / 2; pair += block_size) {
          const int low = (2 * pair) - (pair & (gap - 1));
          (low & run) == 0 ? order(low, low + gap) : order(low + gap, low);
        }
        __syncthreads();
      }
    }
  }

  __device__ void order(int first, int second) {
    const Key key = keys[first];
    const unsigned index = indices[first];
    if (key < keys[second] || (key == keys[second] && index < indices[second])) return;
    keys[first] = keys[second];
    indices[first] = indices[second];
    keys[second] = key;
    indices[second] = index;
  }
};

template <class T>
__global__ void __launch_bounds__(block_size, 1) block_sort_kernel(const Argsort<T> sort) {
  using Key = SortKey<T>;
  __shared__ SortBuffer<Key> buffer;

  for (const std::int64_t row : block_stride(sort.rows)) {
    if (threadIdx.x == 0) buffer.filled = 0;
    __syncthreads();

    int count = 0;
    bool has_limit = false;
    Key limit = 0;
    DEVSEL_KEEP_ROLLED
    for (std::int64_t front = 0; front < sort.length; front += block_size) {
      if (count > block_sort_capacity - block_size) {
        buffer.sort(count);
        count = static_cast<int>(sort.kept);
        has_limit = true;
        limit = buffer.keys[count - 1];
        if (threadIdx.x == 0) buffer.filled = count;
        __syncthreads();
      }

      const std::int64_t i = front + threadIdx.x;
      const Key key =
          i < sort.length ? sort_key(sort.in[(row * sort.length) + i], sort.descending) : 0;
      const bool enters = i < sort.length && (!has_limit || key < limit);
      if (enters) {
        const int place = atomicAdd(&buffer.filled, 1);
        buffer.keys[place] = key;
        buffer.indices[place] = static_cast<unsigned>(i);
      }
      count += __syncthreads_count(enters);
    }

    buffer.sort(count);
    for (std::int64_t i = threadIdx.x; i < sort.kept; i += block_size)
      sort.out[(row * sort.kept) + i] = buffer.indices[i];
  }
}

}  // namespace devsel::detail::gpu
