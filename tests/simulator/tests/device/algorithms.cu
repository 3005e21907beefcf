#include "tests/device/algorithms.hpp"

#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

namespace devsel::sim::test {
namespace {

// Thrust does not know this order, so it cannot use a radix sort.
struct Descending {
  __host__ __device__ bool operator()(int a, int b) const { return a > b; }
};

struct IsOdd {
  __host__ __device__ bool operator()(int value) const { return value % 2 != 0; }
};

auto on(cudaStream_t stream) { return thrust::cuda::par_nosync.on(stream); }

}  // namespace

void radix_sort(int* values, int count, cudaStream_t stream) {
  thrust::sort(on(stream), values, values + count);
}

void merge_sort_descending(int* values, int count, cudaStream_t stream) {
  thrust::sort(on(stream), values, values + count, Descending{});
}

void inclusive_scan(int* values, int count, cudaStream_t stream) {
  thrust::inclusive_scan(on(stream), values, values + count, values);
}

// With this functor, Thrust stages its input through bulk copies into shared memory.
void negate(int* values, int count, cudaStream_t stream) {
  thrust::transform(on(stream), values, values + count, values, thrust::negate<int>{});
}

long long reduce(const int* values, int count, cudaStream_t stream) {
  return thrust::reduce(on(stream), values, values + count, 0LL);
}

int copy_odd(const int* values, int count, int* out, cudaStream_t stream) {
  return static_cast<int>(thrust::copy_if(on(stream), values, values + count, out, IsOdd{}) - out);
}

}  // namespace devsel::sim::test
