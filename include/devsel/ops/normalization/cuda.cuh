#pragma once

#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/normalization/cuda/channels.cuh>
#include <devsel/ops/normalization/cuda/rows.cuh>

namespace devsel::detail {

template <class Weights, class T>
void run_on_cuda(const Normalize<Weights, T>& kernel, const CudaTarget& target) {
  gpu::normalize(kernel, target);
}

template <class Weights, class T>
void run_on_cuda(const NormalizeBackward<Weights, T>& kernel, const CudaTarget& target) {
  gpu::normalize(kernel, target);
}

template void compile_cuda_kernels<NormalizationKernels>();

}  // namespace devsel::detail
