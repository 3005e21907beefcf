#pragma once

#include <cstdint>

#include <devsel/backend/cuda/kernels/map.cuh>
#include <devsel/backend/cuda/kernels/tensor_list.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/optim/kernel.hpp>

namespace devsel::detail {
namespace gpu {

template <class Method, class T, int N>
__device__ void update_packet(const typename Method::template Of<T>& rule,
                              const UpdatePointers<Method, T>& data, Width<N> /*width*/,
                              std::int64_t at) {
  using Values = Packet<T, N>;
  Values parameter = Values::load(data.parameter + at);
  const Values grad = Values::load(data.grad + at);
  Values moments[std::extent_v<decltype(data.moments)>];
  UpdatePointers<Method, T> loaded{parameter.values, grad.values, {}};
#pragma unroll
  for (int m = 0; m != Method::moment_count; ++m) {
    moments[m] = Values::load(data.moments[m] + at);
    loaded.moments[m] = moments[m].values;
  }

#pragma unroll
  for (int i = 0; i < N; ++i) update_element<Method>(rule, loaded, i);

  parameter.store(data.parameter + at);
#pragma unroll
  for (int m = 0; m != Method::moment_count; ++m) moments[m].store(data.moments[m] + at);
}

template <class Method, class T>
__global__ void __launch_bounds__(block_size) update_kernel(const Update<Method, T> update) {
  for (const std::int64_t chunk : block_stride(update.tensors.chunks)) {
    const auto entry = update.tensors.owner_of(chunk);
    const UpdatePointers<Method, T>& data = entry.data;
    bool aligned = is_aligned(data.parameter) && is_aligned(data.grad);
    for (const T* moment : data.moments) aligned = aligned && is_aligned(moment);
    for_each_packet<T>(entry, chunk, aligned, [&](auto width, std::int64_t at) {
      update_packet<Method>(update.rule, data, width, at);
    });
  }
}

}  // namespace gpu

template <class Method, class T>
void run_on_cuda(const Update<Method, T>& update, const CudaTarget& target) {
  gpu::launch_blocks(gpu::update_kernel<Method, T>, update.tensors.chunks, target, update);
}

template void compile_cuda_kernels<OptimizerKernels>();

}  // namespace devsel::detail
