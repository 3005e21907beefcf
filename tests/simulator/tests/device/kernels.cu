#undef NDEBUG

#include "tests/device/kernels.hpp"

#include <cuda_pipeline_primitives.h>

#include <cassert>
#include <cstdio>

namespace devsel::sim::test {
namespace {

constexpr unsigned whole_warp = 0xFFFFFFFF;

__device__ int counters[2] = {0, 100};
__device__ int* counter = &counters[1];
__constant__ int table[3] = {1, 2, 3};
__managed__ int total = 1000;

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ __noinline__ long long entry_of(const Table& source, int index) {
  return source.entries[index] + source.tail;
}

}  // namespace

__global__ void fill(int* out, int count, int value) {
  if (thread_index() < count) out[thread_index()] = value;
}

__global__ void add_one(const int* in, int* out, int count) {
  if (thread_index() < count) out[thread_index()] = in[thread_index()] + 1;
}

__global__ void set_byte(unsigned char* out, unsigned char value) { *out = value; }

__global__ void copy_four(const int* in, int* out) {
  *reinterpret_cast<int4*>(out) = *reinterpret_cast<const int4*>(in);
}

__global__ void assert_positive(int value) { assert(value > 0); }

__global__ void print_values(int whole, double real) {
  printf("%s %u: %4d %.2f %lld 100%%\n", "thread", threadIdx.x, whole, real, 1LL << 40);
}

__global__ void reverse_64(int* values, bool buggy) {
  __shared__ int staged[64];
  staged[threadIdx.x] = values[threadIdx.x];
  if (!buggy) __syncthreads();
  values[threadIdx.x] = staged[63 - threadIdx.x];
}

__global__ void rotate_warp(int* values, bool buggy) {
  __shared__ int staged[32];
  staged[threadIdx.x] = values[threadIdx.x];
  if (!buggy) __syncwarp();
  values[threadIdx.x] = staged[(threadIdx.x + 1) % 32];
}

__global__ void sum_half_warp(int* values, bool buggy) {
  int sum = values[threadIdx.x];
  if (threadIdx.x < 16) {
    for (int step = 8; step > 0; step /= 2) {
      sum += __shfl_xor_sync(buggy ? whole_warp : 0xFFFF, sum, step);
    }
  }
  __syncthreads();
  values[threadIdx.x] = sum;
}

__global__ void use_collectives(unsigned* out) {
  const unsigned lane = threadIdx.x;
  out += lane * collective_count;
  out[0] = __shfl_sync(whole_warp, lane, 3, 8);
  out[1] = __shfl_up_sync(whole_warp, lane, 2, 16);
  out[2] = __shfl_down_sync(whole_warp, lane, 5);
  out[3] = __shfl_xor_sync(whole_warp, static_cast<double>(lane), 6);
  out[4] = __ballot_sync(whole_warp, lane % 3 == 0);
  out[5] = __any_sync(whole_warp, lane == 7) + 2 * __all_sync(whole_warp, lane != 7);
  out[6] = __match_any_sync(whole_warp, lane / 4);

  // Two tiles with their own masks, and then two branches that share one.
  out[7] = __shfl_sync(lane < 16 ? 0xFFFF : 0xFFFF0000, lane, 0, 16);
  if (lane % 2 == 0) {
    out[8] = __shfl_xor_sync(whole_warp, lane, 1);
  } else {
    out[8] = __shfl_xor_sync(whole_warp, lane * 10, 1) + 1;
  }

  out[9] = __reduce_add_sync(whole_warp, lane);
  out[10] = -__reduce_min_sync(whole_warp, static_cast<int>(lane) - 9);
}

__global__ void vote_in_block(int* out) {
  out[0] = __syncthreads_count(threadIdx.x % 4 == 0);
  out[1] = __syncthreads_and(threadIdx.x < 99);
  out[2] = __syncthreads_or(threadIdx.x == 99);
}

__global__ void use_atomics(Tallies* tallies) {
  const int index = thread_index();
  atomicAdd(&tallies->sum, index);
  atomicMin(&tallies->minimum, -index);
  atomicMax(&tallies->maximum, index - 5);
  atomicInc(&tallies->wrapped, 6);
  atomicOr(&tallies->bits, 1U << index % 20);
  atomicAdd(&tallies->wide_sum, 1ULL << 33);
  atomicAdd(&tallies->float_sum, 0.5F);
  atomicAdd(&tallies->double_sum, 0.25);

  // The lanes that spin here must let the one that holds the lock go on.
  while (atomicCAS(&tallies->lock, 0, 1) != 0) {
  }
  __threadfence();
  ++tallies->locked_count;
  __threadfence();
  atomicExch(&tallies->lock, 0);

  __shared__ int block_sum;
  if (threadIdx.x == 0) block_sum = 0;
  __syncthreads();
  atomicAdd(&block_sum, 2);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&tallies->shared_sum, block_sum);
}

__global__ void look_up(Table copied, const __grid_constant__ Table in_place, long long* out) {
  const int index = threadIdx.x;
  copied.entries[index] *= 2;
  out[index] = entry_of(copied, index) + entry_of(in_place, 39 - index);
}

__global__ void reverse_in_dynamic_memory(int* values) {
  __shared__ char first;
  extern __shared__ int staged[];
  __pipeline_memcpy_async(&staged[threadIdx.x], &values[threadIdx.x], sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  if (threadIdx.x == 0) first = static_cast<char>(values[0]);
  __syncthreads();
  values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x] + first;
}

__global__ void write_coordinates(int* out) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned index = block * blockDim.x * blockDim.y * blockDim.z + thread;
  out[index] = index;
}

__global__ void accumulate(int index) {
  *counter += table[index];
  total += table[index];
}

const void* counter_symbol() { return &counters; }
const void* table_symbol() { return &table; }
int managed_total() { return total; }

}  // namespace devsel::sim::test
