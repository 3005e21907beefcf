#pragma once

#include <thrust/sort.h>
#include <cstdint>

#include <devsel/backend/cuda/kernels/grid.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/backend/cuda/libraries/thrust.cuh>
#include <devsel/ops/sort/cuda/block_sort.cuh>
#include <devsel/ops/sort/kernel.hpp>

// Thrust sorts only one range at a time, and each pair of key and value types takes seconds to
// compile. So long rows are sorted together as 64-bit keys, and a second, stable sort by row number
// then separates them again.

namespace devsel::detail {
namespace gpu {

/// Up to this length, comparing every pair in a row beats sorting it.
inline constexpr std::int64_t max_rank_sort_length = 64;

/// Each thread finds an element's sorted position by counting the elements that sort before it.
template <class T>
__global__ void __launch_bounds__(block_size) rank_sort_kernel(const Argsort<T> sort) {
  for (const std::int64_t position : grid_stride(sort.rows * sort.length)) {
    const std::int64_t row = position / sort.length;
    const std::int64_t index = position % sort.length;
    const T* in = sort.in + (row * sort.length);
    const SortKey<T> key = sort_key(in[index], sort.descending);

    std::int64_t place = 0;
    for (std::int64_t i = 0; i < sort.length; ++i) {
      const SortKey<T> other = sort_key(in[i], sort.descending);
      if (other < key || (other == key && i < index)) ++place;
    }
    if (place < sort.kept) sort.out[(row * sort.kept) + place] = index;
  }
}

/// Keys, each with the position of its element in the whole matrix.
struct SortEntries {
  std::uint64_t* keys;
  std::uint64_t* positions;  ///< The keys' type, so that Thrust compiles only one sort.
  std::int64_t count;
};

/// Whether the row number fits in the upper 32 bits of a key, which saves the second sort.
template <class T>
inline constexpr bool row_fits_in_key = sizeof(SortKey<T>) == 4;

template <class T>
__global__ void __launch_bounds__(block_size)
    key_by_value_kernel(const Argsort<T> sort, const SortEntries entries) {
  for (const std::int64_t i : grid_stride(entries.count)) {
    std::uint64_t key = sort_key(sort.in[i], sort.descending);
    if constexpr (row_fits_in_key<T>) key |= static_cast<std::uint64_t>(i / sort.length) << 32;
    entries.keys[i] = key;
    entries.positions[i] = static_cast<std::uint64_t>(i);
  }
}

template <class Entries>
__global__ void __launch_bounds__(block_size)
    key_by_row_kernel(const Entries entries, std::int64_t length) {
  for (const std::int64_t i : grid_stride(entries.count)) {
    entries.keys[i] = entries.positions[i] / static_cast<std::uint64_t>(length);
  }
}

template <class Entries>
__global__ void __launch_bounds__(block_size)
    keep_indices_kernel(std::int64_t* out, const Entries entries, std::int64_t length,
                        std::int64_t kept) {
  for (const std::int64_t i : grid_stride(entries.count)) {
    const std::int64_t row = i / length;
    const std::int64_t place = i % length;
    const auto position = static_cast<std::int64_t>(entries.positions[i]);
    if (place < kept) out[(row * kept) + place] = position - (row * length);
  }
}

inline void sort_entries(const SortEntries& entries, const CudaTarget& target) {
#if CUDART_VERSION < 13000
  if (entries.count > INT32_MAX) throw Error("sort: CUDA 12 cannot sort 2^31 elements or more");
#endif
  with_thrust("thrust::stable_sort_by_key", target, [&](const auto& policy) {
    thrust::stable_sort_by_key(policy, entries.keys, entries.keys + entries.count,
                               entries.positions);
  });
}

}  // namespace gpu

template <class T>
void run_on_cuda(const Argsort<T>& sort, const CudaTarget& target) {
  using gpu::SortEntries;
  const std::int64_t count = sort.rows * sort.length;
  if (sort.length <= gpu::max_rank_sort_length) {
    return gpu::launch(gpu::rank_sort_kernel<T>, count, target, sort);
  }
  if (gpu::suits_block_sort(sort)) {
    return gpu::launch_blocks(gpu::block_sort_kernel<T>, sort.rows, target, sort);
  }

  const gpu::Scratch<std::uint64_t> keys{count, target};
  const gpu::Scratch<std::uint64_t> positions{count, target};
  const SortEntries entries{keys.data(), positions.data(), count};

  // A failed sort may have moved the keys but not the positions, so a retry regenerates both.
  gpu::retry_after_emptying_cache(target, [&] {
    gpu::launch(gpu::key_by_value_kernel<T>, count, target, sort, entries);
    gpu::sort_entries(entries, target);
    if (!gpu::row_fits_in_key<T> && sort.rows > 1) {
      gpu::launch(gpu::key_by_row_kernel<SortEntries>, count, target, entries, sort.length);
      gpu::sort_entries(entries, target);
    }
  });
  gpu::launch(gpu::keep_indices_kernel<SortEntries>, count, target, sort.out, entries, sort.length,
              sort.kept);
}

template void compile_cuda_kernels<SortKernels>();

}  // namespace devsel::detail
