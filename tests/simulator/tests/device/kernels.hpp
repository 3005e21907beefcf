#pragma once

// The tests' kernels. Plain C++ launches them through cudaLaunchKernel, so only they need nvcc.

#include <cuda_runtime_api.h>

namespace devsel::sim::test {

__global__ void fill(int* out, int count, int value);
__global__ void add_one(const int* in, int* out, int count);
__global__ void set_byte(unsigned char* out, unsigned char value);
__global__ void copy_four(const int* in, int* out);
__global__ void assert_positive(int value);
__global__ void print_values(int whole, double real);

// Each takes one block, and is wrong if `buggy`.
__global__ void reverse_64(int* values, bool buggy);
__global__ void rotate_warp(int* values, bool buggy);
__global__ void sum_half_warp(int* values, bool buggy);

/// Each of 32 threads writes `collective_count` results.
inline constexpr int collective_count = 11;
__global__ void use_collectives(unsigned* out);
__global__ void vote_in_block(int* out);

struct Tallies {
  int sum, minimum, maximum;
  unsigned wrapped, bits, lock;
  int locked_count, shared_sum;
  unsigned long long wide_sum;
  float float_sum;
  double double_sum;
};

__global__ void use_atomics(Tallies* tallies);

struct Table {
  long long entries[40];
  char tail;
};

__global__ void look_up(Table copied, const __grid_constant__ Table in_place, long long* out);
__global__ void reverse_in_dynamic_memory(int* values);
__global__ void write_coordinates(int* out);

/// Adds to a __device__ counter, through a __device__ pointer, from a __constant__ table.
__global__ void accumulate(int index);
const void* counter_symbol();
const void* table_symbol();
int managed_total();

}  // namespace devsel::sim::test
