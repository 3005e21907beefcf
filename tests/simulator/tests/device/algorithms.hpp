#pragma once

// Thrust's algorithms, on device memory and a stream.

#include <cuda_runtime_api.h>

namespace devsel::sim::test {

void radix_sort(int* values, int count, cudaStream_t stream);
void merge_sort_descending(int* values, int count, cudaStream_t stream);
void inclusive_scan(int* values, int count, cudaStream_t stream);
void negate(int* values, int count, cudaStream_t stream);
long long reduce(const int* values, int count, cudaStream_t stream);

/// Gives the number copied.
int copy_odd(const int* values, int count, int* out, cudaStream_t stream);

}  // namespace devsel::sim::test
